#include "table/schema/options.h"

const char *
stored_option(const TableSchema *schema, const char *key)
{
	Bytes value = member_bytes_or_null(schema->options, key, schema->origin);

	if (value.data == NULL || memchr(value.data, '\0', value.size) == NULL)
		return (const char *) value.data;

	/* A NUL does no harm in an option that means nothing to Paimon. */
	return table_option_find(key) == NULL
			   ? member_remark_or_null(schema->options, key, schema->origin)
			   : member_string(schema->options, key, schema->origin);
}

void
fail_bad_option(const TableSchema *schema, const char *key, const char *expected)
{
	const char *value = stored_option(schema, key);

	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("option \"%s\" of Paimon table \"%s\" has the invalid value \"%s\"", key,
				   schema->origin->table, value != NULL ? string_trim(value) : ""),
			errhint("It must be %s.", expected));
}

static const char *
trimmed_or(const char *value, const char *fallback)
{
	if (value != NULL)
		value = string_trim(value);
	return value != NULL && *value != '\0' ? value : fallback;
}

const char *
option_key(const TableSchema *schema, TableOptionId id)
{
	const TableOption *option = &table_options[id];

	Assert(strchr(option->key, '*') == NULL);
	for (int i = 0; i < MAX_OLD_KEYS && option->old_keys[i] != NULL; i++)
		if (stored_option(schema, option->key) == NULL &&
			stored_option(schema, option->old_keys[i]) != NULL)
			return option->old_keys[i];
	return option->key;
}

const char *
field_option_key(const Field *field, TableOptionId id)
{
	static const char prefix[] = "fields.*";

	Assert(string_starts_with(table_options[id].key, prefix));
	return psprintf("fields.%s%s", field->name, table_options[id].key + strlen(prefix));
}

const char *
columns_in_key(TableOptionId id, const char *key)
{
	const char *pattern = table_options[id].key;

	Assert(strchr(pattern, '*') != NULL && option_has_key(&table_options[id], key));
	return pnstrdup(key + strcspn(pattern, "*"), strlen(key) + 1 - strlen(pattern));
}

/* Each of these reads the option that has this id, from under this key. */

static const char *
string_at(const TableSchema *schema, TableOptionId id, const char *key)
{
	return trimmed_or(stored_option(schema, key), table_options[id].default_value);
}

static const char *
verbatim_at(const TableSchema *schema, TableOptionId id, const char *key)
{
	const char *value = stored_option(schema, key);

	return value != NULL ? value : table_options[id].default_value;
}

static const char *
checked_at(const TableSchema *schema, TableOptionId id, const char *key)
{
	const char *value = trimmed_or(stored_option(schema, key), NULL);
	const char *expected = value != NULL ? option_expectation(&table_options[id], value) : NULL;

	if (expected != NULL)
		fail_bad_option(schema, key, expected);
	return value != NULL ? value : table_options[id].default_value;
}

static bool
boolean_at(const TableSchema *schema, TableOptionId id, const char *key)
{
	const char *value = checked_at(schema, id, key);

	Assert(table_options[id].type == VALUE_BOOLEAN);
	return value != NULL && pg_strcasecmp(value, "true") == 0;
}

static int64
integer_at(const TableSchema *schema, TableOptionId id, const char *key)
{
	const char *value = string_at(schema, id, key);
	int64 number = 0;

	if (value != NULL && !parse_integer(value, &number))
		fail_bad_option(schema, key, "an integer");
	return number;
}

bool
option_is_set(const TableSchema *schema, TableOptionId id)
{
	return trimmed_or(stored_option(schema, option_key(schema, id)), NULL) != NULL;
}

const char *
option_string(const TableSchema *schema, TableOptionId id)
{
	return string_at(schema, id, option_key(schema, id));
}

const char *
option_verbatim(const TableSchema *schema, TableOptionId id)
{
	return verbatim_at(schema, id, option_key(schema, id));
}

bool
option_is(const TableSchema *schema, TableOptionId id, const char *value)
{
	const char *own = checked_at(schema, id, option_key(schema, id));

	Assert(table_options[id].choices == NULL || value_is_among(value, table_options[id].choices));
	return own != NULL && pg_strcasecmp(own, value) == 0;
}

bool
option_boolean(const TableSchema *schema, TableOptionId id)
{
	return boolean_at(schema, id, option_key(schema, id));
}

int64
option_integer(const TableSchema *schema, TableOptionId id)
{
	return integer_at(schema, id, option_key(schema, id));
}

int64
option_size(const TableSchema *schema, TableOptionId id)
{
	const char *value = checked_at(schema, id, option_key(schema, id));
	int64 size;

	Assert(table_options[id].type == VALUE_SIZE);
	return value != NULL && parse_size(value, &size) ? size : 0;
}

int128
option_nanos(const TableSchema *schema, TableOptionId id)
{
	const char *value = checked_at(schema, id, option_key(schema, id));
	int128 nanos;
	bool has_unit;

	Assert(table_options[id].type == VALUE_DURATION);
	return value != NULL && parse_duration(value, &nanos, &has_unit) ? nanos : 0;
}

FieldArray
listed_fields(const TableSchema *schema, const char *key, const char *list)
{
	StringArray names = string_split(list, ',');
	FieldArray fields = {0};

	array_each(name, names)
	{
		const Field *field = schema_field_by_name(schema, name);

		if (field == NULL)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("option \"%s\" of Paimon table \"%s\" names the unknown column \"%s\"",
						   key, schema->origin->table, name),
					errhint("The columns are: %s.", fields_describe(schema->fields)));
		array_push(fields, field);
	}
	return fields;
}

bool
list_names_field(const char *list, const Field *field)
{
	return string_array_find(string_split(list, ','), field->name) >= 0;
}

FieldArray
option_fields(const TableSchema *schema, TableOptionId id)
{
	return listed_fields(schema, option_key(schema, id), option_string(schema, id));
}

const char *
field_option_string(const TableSchema *schema, const Field *field, TableOptionId id)
{
	return string_at(schema, id, field_option_key(field, id));
}

const char *
field_option_verbatim(const TableSchema *schema, const Field *field, TableOptionId id)
{
	return verbatim_at(schema, id, field_option_key(field, id));
}

bool
field_option_boolean(const TableSchema *schema, const Field *field, TableOptionId id)
{
	return boolean_at(schema, id, field_option_key(field, id));
}

int64
field_option_integer(const TableSchema *schema, const Field *field, TableOptionId id)
{
	return integer_at(schema, id, field_option_key(field, id));
}

StringArray
option_keys(const TableSchema *schema)
{
	json_t *options = unconstify(json_t *, schema->options);
	StringArray keys = {0};

	for (void *at = json_object_iter(options); at != NULL; at = json_object_iter_next(options, at))
		array_push(keys, json_object_iter_key(at));
	return keys;
}

StringArray
option_keys_of(const TableSchema *schema, TableOptionId id)
{
	StringArray all = option_keys(schema);
	StringArray keys = {0};

	array_each(key, all)
		if (option_has_key(&table_options[id], key))
			array_push(keys, key);
	return keys;
}

static bool
values_differ(const TableOption *option, const char *a, const char *b)
{
	int64 first, second;

	/* Spaces count in a folder's name or a delimiter. */
	if (option->type == VALUE_TEXT && option->default_value != NULL)
		return strcmp(a != NULL ? a : option->default_value,
					  b != NULL ? b : option->default_value) != 0;
	a = trimmed_or(a, trimmed_or(option->default_value, ""));
	b = trimmed_or(b, trimmed_or(option->default_value, ""));
	if (option->type == VALUE_TEXT || option->type == VALUE_TIGHT_LIST)
		return strcmp(a, b) != 0;
	return parse_integer(a, &first) && parse_integer(b, &second) ? first != second
																 : pg_strcasecmp(a, b) != 0;
}

bool
option_differs(const TableSchema *a, const TableSchema *b, TableOptionId id)
{
	return values_differ(&table_options[id], stored_option(a, option_key(a, id)),
						 stored_option(b, option_key(b, id)));
}

static bool
differs_at(const TableSchema *a, const TableSchema *b, const char *key)
{
	const TableOption *option = table_option_find(key);

	CHECK_FOR_INTERRUPTS();
	if (option == NULL)
		return false;
	return strchr(option->key, '*') != NULL
			   ? values_differ(option, stored_option(a, key), stored_option(b, key))
			   : option_differs(a, b, (TableOptionId) (option - table_options));
}

StringArray
differing_option_keys(const TableSchema *a, const TableSchema *b)
{
	StringArray in_a = option_keys(a);
	StringArray in_b = option_keys(b);
	StringArray keys = {0};

	array_each(key, in_a)
		if (differs_at(a, b, key))
			array_push(keys, key);
	array_each(key, in_b)
		if (stored_option(a, key) == NULL && differs_at(a, b, key))
			array_push(keys, key);
	return keys;
}

bool
produces_changelog(const TableSchema *schema)
{
	return !option_is(schema, OPTION_CHANGELOG_PRODUCER, "none");
}

bool
compacts_by_lookup(const TableSchema *schema)
{
	return schema_has_primary_key(schema) &&
		   (schema->engine == ENGINE_FIRST_ROW || schema->deletion_vectors ||
			option_is(schema, OPTION_CHANGELOG_PRODUCER, "lookup") ||
			option_boolean(schema, OPTION_FORCE_LOOKUP));
}

const char *
field_aggregate(const TableSchema *schema, const Field *field)
{
	const char *function = field_option_string(schema, field, OPTION_FIELDS_AGGREGATE_FUNCTION);
	bool aggregates_all = schema->engine == ENGINE_AGGREGATION;

	if (field->position < 0 || fields_find(schema->primary_keys, field->id) >= 0 ||
		fields_find(schema->partition_keys, field->id) >= 0)
		return NULL;
	if (aggregates_all && fields_find(option_fields(schema, OPTION_SEQUENCE_FIELD), field->id) >= 0)
		return "last_value";
	if (function == NULL)
		function = option_string(schema, OPTION_FIELDS_DEFAULT_AGGREGATE_FUNCTION);
	return function == NULL && aggregates_all ? "last_non_null_value" : function;
}

int
top_level(const TableSchema *schema)
{
	int64 level = option_is_set(schema, OPTION_NUM_LEVELS)
					  ? Max(option_integer(schema, OPTION_NUM_LEVELS), 1) - 1
					  : option_integer(schema, OPTION_NUM_SORTED_RUN_COMPACTION_TRIGGER);

	return (int) Min(Max(level, 1), PG_INT32_MAX);
}

/* As Java's AbstractBatchTableScan. */
bool
hides_level_zero(const TableSchema *schema)
{
	return schema_has_primary_key(schema) &&
		   (schema->deletion_vectors
				? !option_boolean(schema, OPTION_DELETION_VECTORS_MERGE_ON_READ)
				: schema->engine == ENGINE_FIRST_ROW) &&
		   option_is(schema, OPTION_BATCH_SCAN_MODE, "none");
}
