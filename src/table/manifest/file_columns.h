/* Which of a table's columns a data file holds. */
#ifndef PAIMON_TABLE_MANIFEST_FILE_COLUMNS_H
#define PAIMON_TABLE_MANIFEST_FILE_COLUMNS_H

#include "table/catalog/table.h"
#include "table/manifest/manifest.h"
#include "table/schema/options.h"

/* The field as the file's own schema has it, or NULL if the file does not hold it. */
extern const Field *file_field(Table *table, const ManifestEntry *entry, int field_id);

/* Those that it holds, in its order, where the manifest does not list them. */
extern FieldArray file_unlisted_fields(Table *table, const ManifestEntry *entry);

/* To what depth the file's columns may go by place, by the options of this schema; or 0. */
extern int file_positional_levels(const TableSchema *schema, const ManifestEntry *entry);

/* The option by which a BLOB column holds references to others' files; or NULL. */
extern const char *blob_reference_option(const TableSchema *schema, const Field *field);

#endif
