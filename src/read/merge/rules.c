#include "read/merge/rules.h"

#include "table/schema/options.h"

/* Adds the columns by which records are ordered, and returns their indexes. */
static IntegerArray
include_all(FieldArray *columns, FieldArray fields)
{
	IntegerArray indexes = {0};

	array_each(field, fields)
	{
		if (!type_is_scalar(&field->type))
			ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("ordering records by column \"%s\" of type %s is not supported",
						   field->name, field->type.name));
		array_push(indexes, fields_include(columns, field));
	}
	return indexes;
}

/* Ordering columns are read even if the query has no use for them: they can decide on deletion. */
static void
add_group(MergeRules *rules, const char *key)
{
	const TableSchema *schema = rules->schema;
	FieldArray ordering =
		listed_fields(schema, key, columns_in_key(OPTION_FIELDS_SEQUENCE_GROUP, key));
	FieldArray covered = listed_fields(schema, key, stored_option(schema, key));
	FieldArray removing =
		option_fields(schema, OPTION_PARTIAL_UPDATE_REMOVE_RECORD_ON_SEQUENCE_GROUP);
	SequenceGroup *group = palloc0(sizeof(SequenceGroup));

	group->ordering = include_all(&rules->columns, ordering);
	array_each(field, covered)
		if (fields_find(rules->columns, field->id) >= 0 && fields_find(ordering, field->id) < 0)
			array_push(group->covered, fields_find(rules->columns, field->id));
	array_each(field, removing)
		group->removes_on_delete |= fields_find(ordering, field->id) >= 0;
	array_push(rules->groups, group);
}

/*
 * Java 1.0's PartialUpdateMergeFunction aggregates a column outside every sequence group, if the
 * table has some group. Later releases refuse such a table.
 */
static void
plan_ungrouped_aggregates(MergeRules *rules)
{
	const TableSchema *schema = rules->schema;

	for (int column = 0; column < rules->columns.count; column++)
	{
		const Field *field = rules->columns.items[column];
		const char *function = field_aggregate(schema, field);

		if (rules->grouped[column] || function == NULL ||
			strcmp(function, "last_non_null_value") == 0)
			continue;
		if (rules->groups.count == 0)
			fail_unsupported(
				"merge", schema->origin->table,
				"the aggregate function \"%s\" of column \"%s\" without a sequence group", function,
				field->name);
		rules->aggregators[column] = aggregator_create(schema, field, function);
	}
}

static void
plan_partial_update(MergeRules *rules)
{
	StringArray keys = option_keys_of(rules->schema, OPTION_FIELDS_SEQUENCE_GROUP);

	array_each(key, keys)
		add_group(rules, key);
	rules->removes_on_delete =
		option_boolean(rules->schema, OPTION_PARTIAL_UPDATE_REMOVE_RECORD_ON_DELETE);
	rules->aggregators = palloc0(rules->columns.count * sizeof(Aggregator *));
	rules->grouped = palloc0(rules->columns.count * sizeof(bool));
	array_each(group, rules->groups)
	{
		array_each(column, group->ordering)
			rules->grouped[column] = true;
		array_each(column, group->covered)
		{
			const Field *field = rules->columns.items[column];
			const char *function = field_aggregate(rules->schema, field);

			rules->grouped[column] = true;
			if (function != NULL)
				rules->aggregators[column] = aggregator_create(rules->schema, field, function);
		}
	}
	plan_ungrouped_aggregates(rules);
}

static void
plan_aggregation(MergeRules *rules)
{
	const TableSchema *schema = rules->schema;

	rules->removes_on_delete = option_boolean(schema, OPTION_AGGREGATION_REMOVE_RECORD_ON_DELETE);
	rules->aggregators = palloc0(rules->columns.count * sizeof(Aggregator *));
	for (int column = 0; column < rules->columns.count; column++)
	{
		const Field *field = rules->columns.items[column];
		const char *function = field_aggregate(schema, field);

		if (function != NULL)
			rules->aggregators[column] = aggregator_create(schema, field, function);
	}
}

MergeRules *
merge_rules_create(const TableSchema *schema, FieldArray columns)
{
	MergeRules *rules = palloc0(sizeof(MergeRules));

	rules->schema = schema;
	rules->columns = fields_copy(columns);
	rules->keys = include_all(&rules->columns, schema->sort_keys);
	rules->sequence_fields =
		include_all(&rules->columns, option_fields(schema, OPTION_SEQUENCE_FIELD));
	rules->descending = option_is(schema, OPTION_SEQUENCE_FIELD_SORT_ORDER, "descending");
	rules->sequence = fields_include(&rules->columns, &sequence_number_field);
	rules->kind = fields_include(&rules->columns, &value_kind_field);
	rules->ignores_deletes = option_boolean(schema, OPTION_IGNORE_DELETE);
	rules->levels_are_cumulative = schema->engine != ENGINE_FIRST_ROW && compacts_by_lookup(schema);
	if (schema->engine == ENGINE_PARTIAL_UPDATE)
		plan_partial_update(rules);
	else if (schema->engine == ENGINE_AGGREGATION)
		plan_aggregation(rules);
	return rules;
}
