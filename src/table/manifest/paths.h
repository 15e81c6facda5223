/*
 * Where data and index files lie, and the names of new files (Java's FileStorePathFactory).
 *
 * A manifest entry has no path, unless its file is external. The folder is worked out from the
 * partition's values, so we must spell them exactly as Java does.
 */
#ifndef PAIMON_TABLE_MANIFEST_PATHS_H
#define PAIMON_TABLE_MANIFEST_PATHS_H

#include "table/catalog/table.h"
#include "table/manifest/manifest.h"

/* Makes the new files of one change: unique names, all noted for removal on abort. */
typedef struct FileMaker
{
	Table *table;
	const TableSchema *schema;
	StagedFiles *staged;
	const char *uuid;
	int counter;
	bool orc_manifests;
} FileMaker;

extern FileMaker *file_maker_create(Table *table, const TableSchema *schema, StagedFiles *staged);

/* <prefix><uuid>-<n><suffix> */
extern const char *file_maker_name(FileMaker *maker, const char *prefix, const char *suffix);
extern OutputFile *file_maker_open(FileMaker *maker, const Origin *origin);

/*
 * One of a partition's values as in a folder's name, but before it is escaped (Java's
 * InternalRowPartitionComputer).
 */
extern Bytes partition_value_name(const Table *table, const TableSchema *schema, Bytes partition,
								  int position, const Origin *source);

/* "<key>=", as it begins the name of a partition's folder. */
extern const char *partition_folder_prefix(const Field *key);

extern const Origin *data_file_origin(const Table *table, const TableSchema *schema,
									  const ManifestEntry *entry);

/* One of the entry's extra files, which lie beside its data file. */
extern const Origin *extra_file_origin(const ManifestEntry *entry, const Origin *data_file,
									   const char *name);
extern const Origin *index_file_origin(const Table *table, const TableSchema *schema,
									   const IndexEntry *entry);

/* The text that stands for a NULL or blank partition value. */
extern const char *default_partition_name(const TableSchema *schema);

#endif
