/* The FileMethods that read, describe and list local files. */
#ifndef PAIMON_STORAGE_LOCAL_INPUT_H
#define PAIMON_STORAGE_LOCAL_INPUT_H

#include "storage/backend/methods.h"

extern InputFile *local_open(Store *store, const Origin *origin, int64 likely_size,
							 const FileRange *part);
extern void local_read(InputFile *file, FileRange range, uint8 *out);
extern Bytes local_read_whole(Store *store, const Origin *origin);

extern bool local_exists(Store *store, const Origin *origin);
extern const char *local_find_missing(Store *store, const char *table, StringArray paths);
extern char *local_version(Store *store, const Origin *origin);
extern bool local_describe(Store *store, const Origin *origin, StoredFile *file);

extern StringArray local_list(Store *store, const Origin *folder);
extern void local_walk(Store *store, const Origin *folder, FileVisitor visit, void *argument);

#endif
