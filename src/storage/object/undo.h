/*
 * The FileMethods that run during an abort. That cannot be cancelled, so their requests give up
 * within seconds, and they stop at the first that fails.
 */
#ifndef PAIMON_STORAGE_OBJECT_UNDO_H
#define PAIMON_STORAGE_OBJECT_UNDO_H

#include "storage/backend/methods.h"

extern void object_discard(Store *store, StringArray paths, FileSeriesArray series);
extern bool object_may_exist(Store *store, const char *path);
extern void object_undo_file(Store *store, const char *path, Bytes content);

/* object_discard() of one path. */
extern void object_discard_one(Store *store, const char *path);

#endif
