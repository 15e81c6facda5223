/* Writes the hash index files of a transaction's new keys: at COMMIT, and each bucket's once. */
#ifndef PAIMON_ACTION_HASH_FILES_H
#define PAIMON_ACTION_HASH_FILES_H

#include "table/manifest/paths.h"
#include "table/view.h"

/* The view must hold every change. The result has no premises, since those changes have them. */
extern PartitionChangeArray write_hash_files(const TableView *view, FileMaker *maker);

#endif
