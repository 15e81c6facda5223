/* Uploads, publishes, copies and removes objects. */
#ifndef PAIMON_STORAGE_S3_OUTPUT_H
#define PAIMON_STORAGE_S3_OUTPUT_H

#include "storage/backend.h"

/* One that is not finished when the current context is reset is aborted. */
extern Upload *upload_begin(S3Client *client, const Origin *origin);
extern void upload_append(Upload *upload, Bytes bytes);
extern void upload_finish(Upload *upload);

extern void s3_publish(S3Client *client, const Origin *origin, Bytes content, bool *may_be_visible);
extern void s3_replace(S3Client *client, const Origin *origin, Bytes content);

/* Returns false if the object is too large for the store to copy. */
extern bool s3_copy(S3Client *client, const Origin *from, const Origin *to, StagedFiles *staged);

extern void s3_remove_all(S3Client *client, const char *table, StringArray paths);

/* Warns instead of failing, and soon gives up on a store that is down. */
extern void s3_discard(S3Client *client, StringArray paths);

/* The HTTP status of a read in the same haste, or 0. Without content, one byte is asked for. */
extern int s3_glance(S3Client *client, const char *path, Bytes *content);

/* Returns one of the paths that has no object, or NULL. */
extern const char *s3_find_missing(S3Client *client, const char *table, StringArray paths);

#endif
