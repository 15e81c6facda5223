/* The FileMethods that run during an abort. They use no memory context and raise no error. */
#ifndef PAIMON_STORAGE_LOCAL_UNDO_H
#define PAIMON_STORAGE_LOCAL_UNDO_H

#include "storage/backend/methods.h"

extern void local_discard(Store *store, StringArray paths, FileSeriesArray series);
extern bool local_may_exist(Store *store, const char *path);
extern void local_undo_file(Store *store, const char *path, Bytes content);
extern void local_undo_folder(const char *path, bool with_subfolders);

#endif
