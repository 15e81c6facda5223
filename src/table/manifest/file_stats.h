/* The statistics in manifests, in terms of today's columns and types. */
#ifndef PAIMON_TABLE_MANIFEST_FILE_STATS_H
#define PAIMON_TABLE_MANIFEST_FILE_STATS_H

#include "table/manifest/file_columns.h"
#include "vector/value.h"

/* Of one field of a RowStats. That has no row count, so all_null stays false. */
extern ColumnStats row_stats_column(const RowStats *stats, int index, const DataType *type,
									const Origin *origin);

/*
 * As the manifest has them, for showing and not for pruning. The field is one that file_field()
 * returned, and gives their type.
 */
extern ColumnStats file_stored_stats(Table *table, const ManifestEntry *entry, const Field *stored);

/* Fit for pruning, in the type that the field has today. */
extern ColumnStats file_value_stats(Table *table, const ManifestEntry *entry, const Field *field);

/* Of one of the schema's sort keys. */
extern ColumnStats file_key_stats(const TableSchema *schema, const ManifestEntry *entry, int key);

#endif
