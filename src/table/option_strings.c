#include "table/options.h"

const char *
keyed_string(const TableSchema *schema, const char *key, const char *fallback)
{
	const char *value = stored_option(schema, key);

	if (value != NULL)
		value = string_trim(value);
	return value != NULL && *value != '\0' ? value : fallback;
}

bool
keyed_is(const TableSchema *schema, const char *key, const char *value)
{
	return pg_strcasecmp(keyed_string(schema, key, ""), value) == 0;
}

bool
keyed_boolean(const TableSchema *schema, const char *key, bool fallback)
{
	if (keyed_string(schema, key, NULL) == NULL)
		return fallback;
	if (!keyed_is(schema, key, "true") && !keyed_is(schema, key, "false"))
		fail_bad_option(schema, key, "true or false");
	return keyed_is(schema, key, "true");
}

int64
keyed_integer(const TableSchema *schema, const char *key, int64 fallback)
{
	const char *text = keyed_string(schema, key, NULL);
	int64 number = fallback;

	if (text != NULL && !parse_integer(text, &number))
		fail_bad_option(schema, key, "an integer");
	return number;
}

int64
keyed_size(const TableSchema *schema, const char *key, int64 fallback)
{
	const char *text = keyed_string(schema, key, NULL);
	int64 size = fallback;

	if (text != NULL && !parse_size(text, &size))
		fail_bad_option(schema, key, "a size, such as 128 mb");
	return size;
}

const char *
keyed_field_key(const Field *field, const char *suffix)
{
	return psprintf("fields.%s.%s", field->name, suffix);
}
