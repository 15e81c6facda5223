/*
 * Follows columns from one schema of a table to another.
 *
 * ALTER TABLE keeps field ids and may change names. CREATE OR REPLACE keeps the old schemas too,
 * but numbers the fields from 0 again, so that only names carry over. A schema file does not say
 * which of the two made it.
 */
#ifndef PAIMON_TABLE_MANIFEST_LINEAGE_H
#define PAIMON_TABLE_MANIFEST_LINEAGE_H

#include "table/catalog/snapshot.h"
#include "table/manifest/manifest.h"

/* By the rules of match_name(). NULL if there is none. */
extern const Field *fields_match_name(FieldArray fields, const char *name);

/*
 * What a field of one schema is in another, which may be the earlier one. NULL if that has no such
 * column, or if it cannot be told which.
 */
extern const Field *lineage_follow(Table *table, int64 from, const Field *field, int64 to);

/* Was the table replaced, or may it have been, between an earlier schema and a later one? */
extern bool lineage_is_broken(Table *table, int64 earlier, int64 later);

/*
 * A rollback, or a job that ran on, can leave a replaced table with files of the old one. Fails if
 * this is known to be one, and the field's id means another column in it.
 */
extern void require_file_in_lineage(Table *table, const ManifestEntry *entry,
									const TableSchema *schema, const Field *field);

/* A replacement first empties the table by such a snapshot, and then adds its schema. */
extern bool snapshot_begins_replacement(const TableSnapshot *snapshot);

#endif
