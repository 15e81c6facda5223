/*
 * Takes back a file that was published, such as the first schema of a table whose creation is
 * rolled back. Unlike a staged file, it has been visible, and its name is one that other writers
 * want too. So a file goes only if it still has our content, a folder only if it is empty, and when
 * in doubt they stay.
 *
 * These raise no error, so that they can run during an abort. For the same reason they do not
 * confine: the caller must have used the paths with storage.h before.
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
