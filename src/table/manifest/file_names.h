/*
 * Tells Paimon's own files from others by their names and folders, so that removing orphans leaves
 * alone whatever else a user keeps there.
 */
#ifndef PAIMON_TABLE_MANIFEST_FILE_NAMES_H
#define PAIMON_TABLE_MANIFEST_FILE_NAMES_H

#include "table/schema/schema.h"

/* Files that were migrated from Hive have no UUID, and their names recur in other partitions. */
extern bool name_has_uuid(const char *name);

/* Could Paimon have made this file? The path is relative to the table's root. */
extern bool is_paimon_file(const TableSchema *schema, const char *path);

/* The same for the folder of a bucket or a partition. */
extern bool is_data_folder(const TableSchema *schema, const char *path);

#endif
