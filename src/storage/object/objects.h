/* Reads whole objects, and lists them. A folder is the keys that start with its path and a slash.
 */
#ifndef PAIMON_STORAGE_S3_OBJECTS_H
#define PAIMON_STORAGE_S3_OBJECTS_H

#include "storage/s3/request.h"

/* What a reply to a request with a Range header holds. */
typedef struct ObjectPart
{
	int64 offset;
	Bytes bytes;
	int64 object_size;
} ObjectPart;

/* Returns false if there is no such object. A range past the end gives no bytes and a size of 0. */
extern bool s3_wait_for_part(S3Call *call, ObjectPart *part);

/* Unlike HEAD, a request for one byte gets an error that says what is wrong. */
extern S3Call *s3_start_probe(S3Client *client, const Origin *origin, Persistence persistence);

/* data is NULL if there is no such object. */
extern Bytes s3_read(S3Client *client, const Origin *origin);
extern bool s3_exists(S3Client *client, const Origin *origin);
extern bool s3_describe(S3Client *client, const Origin *origin, StoredFile *file);
extern void s3_prefetch(S3Client *client, const Origin *origin, int64 size);

extern bool s3_has_folder(S3Client *client, const Origin *folder);
extern StringArray s3_list(S3Client *client, const Origin *folder);
extern void s3_walk(S3Client *client, const Origin *folder, FileVisitor visit, void *argument);
extern void s3_prefetch_list(S3Client *client, const Origin *folder);

#endif
