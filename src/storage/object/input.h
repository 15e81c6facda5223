/* Reads ranges of one object with few requests, and ahead of the readers that say what they want.
 */
#ifndef PAIMON_STORAGE_OBJECT_INPUT_H
#define PAIMON_STORAGE_OBJECT_INPUT_H

#include "storage/backend.h"

/* Fetches the object's end, where every format has its footer. NULL if there is no such object. */
extern RemoteInput *remote_open(S3Client *client, const Origin *origin, int64 likely_size);
extern void remote_prefetch(S3Client *client, const Origin *origin, int64 likely_size);

/* The same, but they fetch this range instead. */
extern RemoteInput *remote_open_part(S3Client *client, const Origin *origin, FileRange range);
extern void remote_prefetch_part(S3Client *client, const Origin *origin, FileRange range);

extern int64 remote_size(const RemoteInput *input);

/* The range lies within the object. */
extern void remote_read(RemoteInput *input, int64 offset, int64 size, uint8 *out);

extern bool remote_reads_ahead(const RemoteInput *input);
extern void remote_expect(RemoteInput *input, const void *reader, const FileRange *ranges,
						  int count);
extern void remote_fetch_expected(RemoteInput *input);

#endif
