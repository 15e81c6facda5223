/*
 * Follows a column from one schema of a table to another.
 *
 * A foreign table's column is bound to a field id, and so are the columns of a data file. ALTER
 * TABLE keeps the ids and may change the names. CREATE OR REPLACE (Java's AbstractCatalog) also
 * adds a schema to the same history, but numbers the fields from 0 again, so that only the names
 * carry over. Taking one for the other would show one column's values under another's name.
 *
 * A schema file does not say which of the two made it, so lineage.c weighs the evidence. Where that
 * is not enough we say that the column cannot be found, and the user settles it with
 * paimon.refresh_schema().
 */
#ifndef PAIMON_TABLE_MANIFEST_LINEAGE_H
#define PAIMON_TABLE_MANIFEST_LINEAGE_H

#include "table/catalog/snapshot.h"
#include "table/manifest/manifest.h"

/* The field of this name: exactly, or else alone in another letter case. NULL if there is none. */
extern const Field *fields_match_name(FieldArray fields, const char *name);

/*
 * What a field of the schema "from" is in the schema "to", which may be the earlier one. NULL if
 * that has no such column, or if we cannot tell which it is.
 */
extern const Field *lineage_follow(Table *table, int64 from, const Field *field, int64 to);

/* Was the table replaced, or may it have been, between an earlier schema and a later one? */
extern bool lineage_is_broken(Table *table, int64 earlier, int64 later);

/*
 * A rollback, or a job that was not restarted, can leave a replaced table with files of the old
 * one. Fails if this is proven to be such a file, and the field's id means another column in it.
 */
extern void require_file_in_lineage(Table *table, const ManifestEntry *entry,
									const TableSchema *schema, const Field *field);

/*
 * A replacement first empties the table with a snapshot whose commit user is "replace-table-...",
 * and then adds its schema (Java's AbstractCatalog).
 */
extern bool snapshot_begins_replacement(const TableSnapshot *snapshot);

#endif
