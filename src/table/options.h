/* Reads a table's options as Java parses them. A value that Java would reject is an error. */
#ifndef PAIMON_TABLE_OPTIONS_H
#define PAIMON_TABLE_OPTIONS_H

#include "table/schema.h"

/* A blank value counts as absent. */
extern const char *option_string(const TableSchema *schema, const char *key, const char *fallback);

/* As it is stored, spaces and all; or NULL. */
extern const char *option_verbatim(const TableSchema *schema, const char *key);

/* Does it have this value, in any letter case? */
extern bool option_is(const TableSchema *schema, const char *key, const char *value);
extern bool option_boolean(const TableSchema *schema, const char *key, bool fallback);
extern int64 option_integer(const TableSchema *schema, const char *key, int64 fallback);
extern int64 option_size(const TableSchema *schema, const char *key, int64 fallback);

/* The columns of a comma-separated list. */
extern FieldArray option_fields(const TableSchema *schema, const char *key, const char *list);

/* "fields.<column>.<suffix>". */
extern const char *field_option_key(const Field *field, const char *suffix);

extern bool produces_changelog(const TableSchema *schema);
extern bool ignores_deletes(const TableSchema *schema);

/* The level at which a full compaction leaves the files of a primary-key table. */
extern int top_level(const TableSchema *schema);

/* Until a compaction has looked them up, such records could repeat a key that is read raw. */
extern bool hides_level_zero(const TableSchema *schema);

extern StringArray option_keys(const TableSchema *schema);

extern void fail_bad_option(const TableSchema *schema, const char *key, const char *expected)
	pg_attribute_noreturn();

/* Parses "7 d" and the like. *has_unit is false for a bare number, which counts milliseconds. */
extern bool parse_duration(const char *text, int128 *nanos, bool *has_unit);
extern bool parse_size(const char *text, int64 *size);

#endif
