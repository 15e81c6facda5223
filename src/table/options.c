#include "table/options.h"

#include "base/clock.h"

typedef struct Unit
{
	const char *names;
	int64 size;
} Unit;

static const Unit size_units[] = {
	{"b,bytes", 1},
	{"k,kb,kibibytes", INT64CONST(1) << 10},
	{"m,mb,mebibytes", INT64CONST(1) << 20},
	{"g,gb,gibibytes", INT64CONST(1) << 30},
	{"t,tb,tebibytes", INT64CONST(1) << 40},
	{NULL, 0},
};

static const Unit duration_units[] = {
	{"d,day,days", NANOS_PER_DAY},
	{"h,hour,hours", 3600 * NANOS_PER_SECOND},
	{"min,m,minute,minutes", 60 * NANOS_PER_SECOND},
	{"s,sec,secs,second,seconds", NANOS_PER_SECOND},
	{"ms,milli,millis,millisecond,milliseconds", NANOS_PER_MILLI},
	{"\xc2\xb5s,micro,micros,microsecond,microseconds", 1000},
	{"ns,nano,nanos,nanosecond,nanoseconds", 1},
	{NULL, 0},
};

/* Parses digits and a unit. *unit_size is 0 if no unit follows. */
static bool
parse_quantity(const char *text, const Unit *units, int64 *number, int64 *unit_size)
{
	const char *trimmed = string_trim(text);
	size_t digits = strspn(trimmed, "0123456789");
	const char *unit = string_trim(trimmed + digits);

	*unit_size = 0;
	for (; units->names != NULL; units++)
	{
		StringArray names = string_split(units->names, ',');

		array_each(name, names)
			if (pg_strcasecmp(unit, name) == 0)
				*unit_size = units->size;
	}
	return parse_integer(pnstrdup(trimmed, digits), number) && (*unit == '\0' || *unit_size != 0);
}

bool
parse_duration(const char *text, int128 *nanos, bool *has_unit)
{
	int64 number, unit_size;

	if (!parse_quantity(text, duration_units, &number, &unit_size))
		return false;
	*has_unit = unit_size != 0;
	*nanos = (int128) number * (*has_unit ? unit_size : NANOS_PER_MILLI);
	return true;
}

bool
parse_size(const char *text, int64 *size)
{
	int64 unit_size;

	return parse_quantity(text, size_units, size, &unit_size) &&
		   !pg_mul_s64_overflow(*size, Max(unit_size, 1), size);
}

void
fail_bad_option(const TableSchema *schema, const char *key, const char *expected)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("option \"%s\" of Paimon table \"%s\" has the invalid value \"%s\"", key,
				   schema->origin->table, option_string(schema, key, "")),
			errhint("It must be %s.", expected));
}

const char *
option_verbatim(const TableSchema *schema, const char *key)
{
	return member_string_or_null(schema->options, key, schema->origin);
}

const char *
option_string(const TableSchema *schema, const char *key, const char *fallback)
{
	const char *value = option_verbatim(schema, key);

	if (value != NULL)
		value = string_trim(value);
	return value != NULL && *value != '\0' ? value : fallback;
}

bool
option_is(const TableSchema *schema, const char *key, const char *value)
{
	return pg_strcasecmp(option_string(schema, key, ""), value) == 0;
}

bool
option_boolean(const TableSchema *schema, const char *key, bool fallback)
{
	if (option_string(schema, key, NULL) == NULL)
		return fallback;
	if (!option_is(schema, key, "true") && !option_is(schema, key, "false"))
		fail_bad_option(schema, key, "true or false");
	return option_is(schema, key, "true");
}

int64
option_integer(const TableSchema *schema, const char *key, int64 fallback)
{
	const char *text = option_string(schema, key, NULL);
	int64 number = fallback;

	if (text != NULL && !parse_integer(text, &number))
		fail_bad_option(schema, key, "an integer");
	return number;
}

int64
option_size(const TableSchema *schema, const char *key, int64 fallback)
{
	const char *text = option_string(schema, key, NULL);
	int64 size = fallback;

	if (text != NULL && !parse_size(text, &size))
		fail_bad_option(schema, key, "a size, such as 128 mb");
	return size;
}

FieldArray
option_fields(const TableSchema *schema, const char *key, const char *list)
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

const char *
field_option_key(const Field *field, const char *suffix)
{
	return psprintf("fields.%s.%s", field->name, suffix);
}

bool
ignores_deletes(const TableSchema *schema)
{
	static const char *const keys[] = {"ignore-delete", "first-row.ignore-delete",
									   "deduplicate.ignore-delete", "partial-update.ignore-delete"};

	for (size_t i = 0; i < lengthof(keys); i++)
		if (option_string(schema, keys[i], NULL) != NULL)
			return option_boolean(schema, keys[i], false);
	return false;
}

int
top_level(const TableSchema *schema)
{
	int64 levels = option_integer(
		schema, "num-levels", option_integer(schema, "num-sorted-run.compaction-trigger", 5) + 1);

	return (int) Min(Max(levels - 1, 1), PG_INT32_MAX);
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

bool
produces_changelog(const TableSchema *schema)
{
	return pg_strcasecmp(option_string(schema, "changelog-producer", "none"), "none") != 0;
}

bool
hides_level_zero(const TableSchema *schema)
{
	return schema_has_primary_key(schema) &&
		   (schema->engine == ENGINE_FIRST_ROW ||
			(schema->deletion_vectors &&
			 !option_boolean(schema, "deletion-vectors.merge-on-read", false)));
}
