/* What the checks of options have in common. */
#include "table/option_checks.h"

void
fail_option(const char *table, const char *key, const char *format, ...)
{
	StringInfo cause = makeStringInfo();
	int needed = 0;

	do
	{
		va_list arguments;

		enlargeStringInfo(cause, needed);
		va_start(arguments, format);
		needed = appendStringInfoVA(cause, format, arguments);
		va_end(arguments);
	} while (needed > 0);
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("option \"%s\" of Paimon table \"%s\" %s", key, table, cause->data));
}

void
enforce_option_rules(const TableSchema *schema, const OptionRule *rules, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (rules[i].is_broken)
			fail_option(schema->origin->table, rules[i].key, "%s", rules[i].cause);
}

bool
key_is_among(const char *key, const char *patterns)
{
	StringArray list = string_split(patterns, ' ');

	array_each(pattern, list)
	{
		const char *star = strchr(pattern, '*');

		if (star == NULL ? strcmp(key, pattern) == 0
						 : strncmp(key, pattern, star - pattern) == 0 &&
							   string_ends_with(key + (star - pattern), star + 1))
			return true;
	}
	return false;
}

bool
value_is_among(const char *value, const char *choices)
{
	StringArray list = string_split(choices, ' ');

	array_each(choice, list)
		if (pg_strcasecmp(value, choice) == 0)
			return true;
	return false;
}

FieldArray
option_fields_untrimmed(const TableSchema *schema, const char *key, const char *list)
{
	FieldArray fields = {0};

	do
	{
		size_t length = strcspn(list, ",");
		const char *name = pnstrdup(list, length);
		const Field *field = schema_field_by_name(schema, name);

		if (field == NULL)
			fail_option(schema->origin->table, key, "names the unknown column \"%s\"", name);
		array_push(fields, field);
		list += length + (list[length] == ',');
	} while (*list != '\0');
	return fields;
}
