/* Lets callers go on naming an option by its key, until each uses the registry. */
#ifndef PAIMON_TABLE_OPTION_STRINGS_H
#define PAIMON_TABLE_OPTION_STRINGS_H

#include "table/options.h"

extern const char *keyed_string(const TableSchema *schema, const char *key, const char *fallback);
extern bool keyed_is(const TableSchema *schema, const char *key, const char *value);
extern bool keyed_boolean(const TableSchema *schema, const char *key, bool fallback);
extern int64 keyed_integer(const TableSchema *schema, const char *key, int64 fallback);
extern int64 keyed_size(const TableSchema *schema, const char *key, int64 fallback);
extern const char *keyed_field_key(const Field *field, const char *suffix);

#define ignores_deletes(schema) option_boolean(schema, OPTION_IGNORE_DELETE)

#define BY_COUNT(a, b, c, chosen, ...) chosen
#define BY_TYPE(key, keyed, other)                                                                 \
	_Generic((key), char * : keyed, const char * : keyed, default : other)
#define option_string(...) BY_COUNT(__VA_ARGS__, keyed_string, option_string, 0)(__VA_ARGS__)
#define option_boolean(...) BY_COUNT(__VA_ARGS__, keyed_boolean, option_boolean, 0)(__VA_ARGS__)
#define option_integer(...) BY_COUNT(__VA_ARGS__, keyed_integer, option_integer, 0)(__VA_ARGS__)
#define option_size(...) BY_COUNT(__VA_ARGS__, keyed_size, option_size, 0)(__VA_ARGS__)
#define option_fields(...) BY_COUNT(__VA_ARGS__, listed_fields, option_fields, 0)(__VA_ARGS__)
#define option_is(schema, key, value) BY_TYPE(key, keyed_is, option_is)(schema, key, value)
#define option_verbatim(schema, key) BY_TYPE(key, stored_option, option_verbatim)(schema, key)
#define field_option_key(field, key) BY_TYPE(key, keyed_field_key, field_option_key)(field, key)

#endif
