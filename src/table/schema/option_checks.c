/* What the checks of options have in common. */
#include "table/schema/option_checks.h"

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
			fail_option(schema->origin->table, option_key(schema, rules[i].option), "%s",
						rules[i].cause);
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
