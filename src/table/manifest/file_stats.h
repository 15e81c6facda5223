/* The statistics in manifests, in terms of today's columns and types. */
#ifndef PAIMON_TABLE_MANIFEST_FILE_STATS_H
#define PAIMON_TABLE_MANIFEST_FILE_STATS_H

#include "table/manifest/file_columns.h"
#include "vector/value.h"

/* Of one field of a RowStats. It cannot tell whether all rows are NULL. */
extern ColumnStats row_stats_column(const RowStats *stats, int index, const DataType *type,
									const Origin *origin);

/* As recorded, so not fit for pruning. In the type of a field that file_field() returned. */
extern ColumnStats file_stored_stats(Table *table, const ManifestEntry *entry, const Field *stored);

extern ColumnStats file_value_stats(Table *table, const ManifestEntry *entry, const Field *field);

/* Of one of the schema's sort keys. */
extern ColumnStats file_key_stats(const TableSchema *schema, const ManifestEntry *entry, int key);

#endif
