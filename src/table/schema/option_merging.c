/*
 * Checks the options for merging records: sequence fields, sequence groups and aggregate functions.
 * The rules are those of Java's SchemaValidation and PartialUpdateMergeFunction.
 */
#include "table/schema/option_checks.h"

#define FIELDS_PREFIX "fields"

#define KIND(kind) (1u << (kind))
#define ANY_KIND (~0u)
#define NUMBER_KINDS (KIND(TYPE_DECIMAL + 1) - KIND(TYPE_TINYINT))

static const struct
{
	const char *names;
	uint32 kinds;
} aggregate_functions[] = {
	{"first_non_null_value first_not_null_value first_value last_non_null_value last_value max min "
	 "primary-key",
	 ANY_KIND},
	{"product sum", NUMBER_KINDS},
	{"bool_and bool_or", KIND(TYPE_BOOLEAN)},
	{"listagg", KIND(TYPE_VARCHAR)},
	{"hll_sketch rbm32 rbm64 theta_sketch", KIND(TYPE_VARBINARY)},
	{"collect nested_partial_update nested_update", KIND(TYPE_ARRAY)},
	{"merge_map merge_map_with_keytime", KIND(TYPE_MAP)},
};

/* "fields.a.sequence-group = b,c" lets b and c change only with a value of a that is no older. */
typedef struct SequenceGroups
{
	FieldArray ordering; /* such as a */
	FieldArray covered;	 /* such as b and c */
} SequenceGroups;

/* In "fields.<columns>.<rest>", Java ends the columns at the next dot. */
static void
check_field_keys(const TableSchema *schema)
{
	StringArray keys = option_keys(schema);

	array_each(key, keys)
	{
		const char *columns = key + strcspn(key, ".");

		if (!string_starts_with(key, FIELDS_PREFIX) ||
			option_has_key(&table_options[OPTION_FIELDS_DEFAULT_AGGREGATE_FUNCTION], key))
			continue;
		columns += *columns == '.';
		option_fields_untrimmed(schema, key, pnstrdup(columns, strcspn(columns, ".")));
	}
}

static FieldArray
checked_sequence_fields(const TableSchema *schema)
{
	const char *key = option_key(schema, OPTION_SEQUENCE_FIELD);
	const char *table = schema->origin->table;
	const char *list = option_verbatim(schema, OPTION_SEQUENCE_FIELD);
	FieldArray fields = option_fields(schema, OPTION_SEQUENCE_FIELD);

	if (list != NULL && fields.count == 0)
		fail_option(table, key, "must name a column");
	for (int i = 0; i < fields.count; i++)
	{
		const Field *field = fields.items[i];

		if (fields_find(fields, field->id) != i)
			fail_option(table, key, "names column \"%s\" twice", field->name);
		if (field_option_verbatim(schema, field, OPTION_FIELDS_AGGREGATE_FUNCTION) != NULL)
			fail_option(table, key, "cannot name column \"%s\", which has an aggregate function",
						field->name);
	}
	return fields;
}

static void
require_outside_key(const TableSchema *schema, const char *key, FieldArray fields)
{
	array_each(field, fields)
		if (fields_find(schema->primary_keys, field->id) >= 0)
			fail_option(schema->origin->table, key, "cannot have the primary key's column \"%s\"",
						field->name);
}

static void
add_group(const TableSchema *schema, const char *key, SequenceGroups *groups)
{
	FieldArray ordering =
		option_fields_untrimmed(schema, key, columns_in_key(OPTION_FIELDS_SEQUENCE_GROUP, key));
	FieldArray covered =
		option_fields_untrimmed(schema, key, member_string(schema->options, key, schema->origin));

	require_outside_key(schema, key, ordering);
	require_outside_key(schema, key, covered);
	array_each(field, covered)
	{
		if (fields_find(groups->covered, field->id) >= 0 ||
			fields_find(groups->ordering, field->id) >= 0)
			fail_option(schema->origin->table, key,
						"names column \"%s\", which is in a sequence group already", field->name);
		array_push(groups->covered, field);
	}
	array_each(field, ordering)
	{
		/* Java refuses this only if its hash map yields the two groups in the other order. */
		if (fields_find(groups->covered, field->id) >= 0 && fields_find(covered, field->id) < 0)
			fail_option(schema->origin->table, key,
						"names column \"%s\", which is in a sequence group already", field->name);
		array_push(groups->ordering, field);
	}
}

static SequenceGroups
checked_groups(const TableSchema *schema)
{
	StringArray keys = option_keys_of(schema, OPTION_FIELDS_SEQUENCE_GROUP);
	SequenceGroups groups = {0};

	array_each(key, keys)
		add_group(schema, key, &groups);
	return groups;
}

static void
check_record_removal(const TableSchema *schema, const SequenceGroups *groups)
{
	const TableOptionId on_delete = OPTION_PARTIAL_UPDATE_REMOVE_RECORD_ON_DELETE;
	const TableOptionId on_group = OPTION_PARTIAL_UPDATE_REMOVE_RECORD_ON_SEQUENCE_GROUP;
	bool removes = option_boolean(schema, on_delete);
	const char *list = option_verbatim(schema, on_group);
	FieldArray removing = list != NULL
							  ? option_fields_untrimmed(schema, option_key(schema, on_group), list)
							  : (FieldArray){0};
	const OptionRule rules[] = {
		{on_delete, removes && option_boolean(schema, OPTION_IGNORE_DELETE),
		 "cannot go with \"ignore-delete\""},
		{on_delete, removes && groups->ordering.count > 0, "cannot go with a sequence group"},
		{on_group, list != NULL && option_boolean(schema, OPTION_IGNORE_DELETE),
		 "cannot go with \"ignore-delete\""},
	};

	enforce_option_rules(schema, rules, lengthof(rules));
	array_each(field, removing)
		if (fields_find(groups->ordering, field->id) < 0)
			fail_option(schema->origin->table, option_key(schema, on_group),
						"names column \"%s\", which orders no sequence group", field->name);
}

static uint32
kinds_taken_by(const TableSchema *schema, const char *key, const char *function)
{
	for (size_t i = 0; i < lengthof(aggregate_functions); i++)
		if (key_is_among(function, aggregate_functions[i].names))
			return aggregate_functions[i].kinds;
	fail_option(schema->origin->table, key, "names the unknown aggregate function \"%s\"",
				function);
}

/* Two functions need a ROW inside the column, and options that name its fields. */
static void
check_nested_rows(const TableSchema *schema, const Field *field, const char *key,
				  const char *function)
{
	const char *table = schema->origin->table;
	const char *time_field = field_option_verbatim(schema, field, OPTION_FIELDS_TS_FIELD);
	StringArray nested_key =
		string_split(field_option_string(schema, field, OPTION_FIELDS_NESTED_KEY), ',');
	bool by_time = strcmp(function, "merge_map_with_keytime") == 0;
	const DataType *row;
	int found = 0;

	if (!by_time && strcmp(function, "nested_partial_update") != 0)
		return;
	row = array_last(field->type.members).type;
	for (int i = 0; row->kind == TYPE_ROW && i < row->members.count; i++)
	{
		const char *name = row->members.items[i].name;

		if (!by_time)
			found += string_array_find(nested_key, name) >= 0;
		else if (time_field != NULL ? strcmp(name, time_field) == 0 : i == row->members.count - 1)
			found += row->members.count >= 2 && type_is_string(row->members.items[i].type);
	}
	if (by_time && found == 0)
		fail_option(
			table, key,
			"needs column \"%s\" to hold ROWs of two or more fields, with a string in the last or in the one that \"%s\" names",
			field->name, field_option_key(field, OPTION_FIELDS_TS_FIELD));
	if (!by_time && found < Max(nested_key.count, 1))
		fail_option(table, key, "needs \"%s\" to name fields of the ROWs in column \"%s\"",
					field_option_key(field, OPTION_FIELDS_NESTED_KEY), field->name);
}

/* Java notices a type that the function cannot take only at the first write. */
static void
check_aggregate(const TableSchema *schema, const Field *field, const SequenceGroups *groups)
{
	const char *table = schema->origin->table;
	const char *own_key = field_option_key(field, OPTION_FIELDS_AGGREGATE_FUNCTION);
	const char *key = stored_option(schema, own_key) != NULL
						  ? own_key
						  : option_key(schema, OPTION_FIELDS_DEFAULT_AGGREGATE_FUNCTION);
	const char *function = stored_option(schema, key);
	uint32 kinds;

	if (function == NULL)
		return;
	kinds = kinds_taken_by(schema, key, function);
	if (fields_find(schema->primary_keys, field->id) >= 0 ||
		fields_find(groups->ordering, field->id) >= 0)
		return;
	if (schema->engine == ENGINE_PARTIAL_UPDATE && strcmp(function, "last_non_null_value") != 0 &&
		fields_find(groups->covered, field->id) < 0)
		fail_option(table, key, "needs column \"%s\" to be in a sequence group", field->name);
	if ((kinds & KIND(field->type.kind)) == 0 ||
		(strcmp(function, "listagg") == 0 && field->type.precision != UNLIMITED_LENGTH))
		fail_option(table, key, "cannot apply %s to column \"%s\" of type %s", function,
					field->name, field->type.name);
	check_nested_rows(schema, field, key, function);
}

void
check_merge_options(const TableSchema *schema)
{
	SequenceGroups groups = {.ordering = checked_sequence_fields(schema)};

	check_field_keys(schema);
	if (schema->engine == ENGINE_PARTIAL_UPDATE)
	{
		groups = checked_groups(schema);
		check_record_removal(schema, &groups);
	}
	if (schema->engine == ENGINE_PARTIAL_UPDATE || schema->engine == ENGINE_AGGREGATION)
		array_each(field, schema->fields)
			check_aggregate(schema, field, &groups);
}
