/*
 * A table's options, by way of its schema.
 *
 * table/options/option_map.h does the reading: old names and defaults apply, a blank value counts
 * as absent, and one that Java would reject is an error. This adds what needs the table's columns
 * and keys.
 */
#ifndef PAIMON_TABLE_SCHEMA_OPTIONS_H
#define PAIMON_TABLE_SCHEMA_OPTIONS_H

#include "table/options/option_values.h"
#include "table/schema/schema.h"

extern bool option_is_set(const TableSchema *schema, TableOptionId id);

/* Without a value or a default, these give NULL, false, 0 or no columns. */
extern const char *option_string(const TableSchema *schema, TableOptionId id);
extern bool option_boolean(const TableSchema *schema, TableOptionId id);
extern int64 option_integer(const TableSchema *schema, TableOptionId id);
extern int64 option_size(const TableSchema *schema, TableOptionId id);
extern int128 option_nanos(const TableSchema *schema, TableOptionId id);
extern FieldArray option_fields(const TableSchema *schema, TableOptionId id);

/* Not trimmed. Here a blank value does not give way to the default. */
extern const char *option_verbatim(const TableSchema *schema, TableOptionId id);

/* Does it have this value, in any letter case? */
extern bool option_is(const TableSchema *schema, TableOptionId id, const char *value);

/* Do the schemas give it values that mean different things? Not for a key with a "*". */
extern bool option_differs(const TableSchema *a, const TableSchema *b, TableOptionId id);

/* The keys of known options that differ between them. */
extern StringArray differing_option_keys(const TableSchema *a, const TableSchema *b);

/* The key under which the table has it, which may be an old one; or else today's. */
extern const char *option_key(const TableSchema *schema, TableOptionId id);

/* The same for the options of one column, whose keys are "fields.<column>.<rest>". */
extern const char *field_option_key(const Field *field, TableOptionId id);
extern const char *field_option_string(const TableSchema *schema, const Field *field,
									   TableOptionId id);
extern const char *field_option_verbatim(const TableSchema *schema, const Field *field,
										 TableOptionId id);
extern bool field_option_boolean(const TableSchema *schema, const Field *field, TableOptionId id);
extern int64 field_option_integer(const TableSchema *schema, const Field *field, TableOptionId id);

/* What such a key has in place of its option's "*": a column, or a list of them. */
extern const char *columns_in_key(TableOptionId id, const char *key);

/* All the table's keys, known to Paimon or not; and those of them that belong to one option. */
extern StringArray option_keys(const TableSchema *schema);
extern StringArray option_keys_of(const TableSchema *schema, TableOptionId id);

/* The text under exactly this key, or NULL. */
extern const char *stored_option(const TableSchema *schema, const char *key);

/* The columns of a comma-separated list. The key is for the error. */
extern FieldArray listed_fields(const TableSchema *schema, const char *key, const char *list);

/* Does such a list, which may be NULL, have the column? */
extern bool list_names_field(const char *list, const Field *field);

/* Is the column in the option's comma-separated list? */
extern bool option_names_field(const TableSchema *schema, TableOptionId id, const Field *field);

/* 22023, for a value that the table has already. "expected" completes "It must be ...". */
extern void fail_bad_option(const TableSchema *schema, const char *key, const char *expected)
	pg_attribute_noreturn();

/*
 * Why one of the table's options rules the operation out, or NULL. An operation asks
 * action/refusal.h, which adds the rules about keys and types.
 */
extern const Refusal *refusal_by_options(const TableSchema *schema, TableOperation operation);

/* Does the table keep a changelog in files of its own? */

extern bool produces_changelog(const TableSchema *schema);

/* Does a record enter the changelog only when its bucket is compacted? */
extern bool changelog_needs_compaction(const TableSchema *schema);

/*
 * Does compaction look up each new key's older record, so that a record above level 0 already
 * includes all older ones (Java's LookupStrategy)?
 */
extern bool compacts_by_lookup(const TableSchema *schema);

/*
 * The aggregate function that merges a column's values (Java's AggregateMergeFunction). NULL for a
 * key column, and where the engine partial-update has none.
 */
extern const char *field_aggregate(const TableSchema *schema, const Field *field);

/* The level at which a full compaction leaves the files of a primary-key table. */
extern int top_level(const TableSchema *schema);

/*
 * Do queries leave out the files of level 0? With deletion vectors or the engine first-row, the
 * higher levels are read without merging. A record of level 0 could repeat one of their keys until
 * a compaction has looked it up.
 */
extern bool hides_level_zero(const TableSchema *schema);

#endif
