/*
 * The methods by which the file system catalog judges a new table's folder, and removes it again.
 */
#ifndef PAIMON_METASTORE_FILESYSTEM_CREATION_H
#define PAIMON_METASTORE_FILESYSTEM_CREATION_H

#include "table/catalog/table.h"

extern bool filesystem_is_in_use(const Table *table);
extern const void *filesystem_prepare_undo(const Table *table, const TableSchema *schema);
extern void filesystem_undo_creation(const void *argument, bool may_be_visible);

#endif
