/* Which of a table's columns a data file holds. */
#ifndef PAIMON_TABLE_MANIFEST_FILE_COLUMNS_H
#define PAIMON_TABLE_MANIFEST_FILE_COLUMNS_H

#include "table/catalog/table.h"
#include "table/manifest/manifest.h"
#include "table/schema/options.h"

/* The field as the file's own schema has it, or NULL if the file does not hold it. */
extern const Field *file_field(Table *table, const ManifestEntry *entry, int field_id);

/* The columns of a file whose entry has no write_columns, in the file's order. */
extern FieldArray file_unlisted_fields(Table *table, const ManifestEntry *entry);

/*
 * An adopted ORC file's columns may be matched by position instead of by name, if this schema has
 * orc.force.positional.evolution. Returns to what depth of nesting; 0 for not at all.
 */
extern int file_positional_levels(const TableSchema *schema, const ManifestEntry *entry);

/*
 * If a BLOB column holds references to other files instead of bytes, the option that says so; or
 * NULL.
 */
extern const char *blob_reference_option(const TableSchema *schema, const Field *field);

#endif
