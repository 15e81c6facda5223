/*
 * Cuts a new file's statistics down to what the table's options want in its manifests
 * (StatsCollectorFactories).
 */
#ifndef PAIMON_WRITE_FILE_STATS_MODE_H
#define PAIMON_WRITE_FILE_STATS_MODE_H

#include "table/manifest/manifest.h"
#include "table/schema/schema.h"
#include "vector/value.h"

/* Takes statistics by the fields' positions, and fills in the file's key and value stats. */
extern void record_file_stats(const TableSchema *schema, FieldArray written,
							  const ColumnStats *stats, DataFile *file);

#endif
