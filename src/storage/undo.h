/*
 * Takes back what was published. These raise no error, so that they can run during an abort. The
 * caller has checked that the paths lie in the warehouse.
 */
#ifndef PAIMON_STORAGE_UNDO_H
#define PAIMON_STORAGE_UNDO_H

#include "storage/storage.h"

/* False only if the path is known to be absent. */
extern bool path_may_exist(const Storage *storage, const char *path);

/* Removes the file, unless it has been given other content. */
extern void undo_file(const Storage *storage, const char *path, Bytes content);

/* Each removes only folders that hold no file. */
extern void undo_folder(const char *path);
extern void undo_folder_tree(const char *path);

#endif
