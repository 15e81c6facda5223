#include "action/replace/rules.h"

#include "table/schema/options.h"

static bool
accumulates(const TableSchema *schema, const Field *field)
{
	const char *function = field_aggregate(schema, field);

	return function != NULL && aggregator_accumulates(aggregator_create(schema, field, function));
}

static bool
holds_nanoseconds(const DataType *type)
{
	array_each(member, type->members)
		if (holds_nanoseconds(member.type))
			return true;
	return type_has_nanos(type);
}

static bool
record_can_delete(const TableSchema *schema)
{
	if (schema->engine == ENGINE_FIRST_ROW || option_boolean(schema, OPTION_IGNORE_DELETE))
		return false;
	if (schema->engine == ENGINE_PARTIAL_UPDATE)
		return option_boolean(schema, OPTION_PARTIAL_UPDATE_REMOVE_RECORD_ON_DELETE);
	if (schema->engine != ENGINE_AGGREGATION)
		return true;
	if (!option_boolean(schema, OPTION_AGGREGATION_REMOVE_RECORD_ON_DELETE))
		return false;

	/*
	 * A deletion's record must have a value in a NOT NULL column, and a later row of the key would
	 * be aggregated on top of it (AggregateMergeFunction).
	 */
	array_each(field, schema->fields)
		if (!field->type.nullable && accumulates(schema, field))
			return false;
	return true;
}

bool
always_replaces_rows(const TableSchema *schema, TableOperation operation)
{
	if (!schema_has_primary_key(schema))
		return false;
	if (operation == OP_UPDATE)
		return schema->engine != ENGINE_DEDUPLICATE;
	return operation == OP_DELETE && !record_can_delete(schema);
}

bool
records_need_stored_row(const RowRules *rules, TableOperation operation)
{
	if (rules->merge == NULL || operation == OP_INSERT)
		return false;
	array_each(field, rules->schema->fields)
		if ((type_find(&field->type, TYPE_VARIANT) != NULL || holds_nanoseconds(&field->type)) &&
			(operation == OP_UPDATE || rules->logs_input ||
			 column_places_record(rules->schema, field)))
			return true;
	return false;
}

static const Value *
through_engine(const MergeRules *merge, const Value *row)
{
	Value *result = palloc(merge->columns.count * sizeof(Value));

	engine_apply(merge, &row, 1, result);
	return result;
}

static bool
differs(const Field *field, const Value *a, const Value *b)
{
	return value_compare(field->type.layout, &a[field->position], &b[field->position]) != 0;
}

/* The group's ordering columns, if they are all NULL in the row. Otherwise none. */
static FieldArray
missing_ordering(const MergeRules *merge, const Field *field, const Value *row)
{
	array_each(group, merge->groups)
	{
		FieldArray ordering = {0};
		bool covers_field = false;

		array_each(column, group->covered)
			covers_field |= column == field->position;
		array_each(column, group->ordering)
			if (row[column].is_null)
				array_push(ordering, merge->columns.items[column]);
		if (covers_field && ordering.count == group->ordering.count)
			return ordering;
	}
	return (FieldArray){0};
}

static void
fail_to_hold(const RowRules *rules, const Field *field, const Value *row)
{
	FieldArray ordering = missing_ordering(rules->merge, field, row);

	ereport(
		ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
		errmsg(
			"merge engine \"%s\" of Paimon table \"%s\" cannot hold the new value of column \"%s\"",
			option_string(rules->schema, OPTION_MERGE_ENGINE), rules->table->name, field->name),
		ordering.count > 0
			? errdetail(
				  "The engine drops the values of a sequence group whose ordering columns are NULL.")
			: errdetail("The aggregate function \"%s\" would change that value at the next merge.",
						field_aggregate(rules->schema, field)),
		ordering.count > 0
			? errhint("Give %s a value too, or set the group's other columns to NULL.",
					  fields_describe(ordering))
			: 0);
}

void
require_engine_holds(const RowRules *rules, const Value *old_row, const Value *new_row)
{
	const Value *merged;

	if (engine_picks(rules->merge))
		return;
	merged = through_engine(rules->merge, new_row);
	array_each(field, rules->schema->fields)
		if (differs(field, merged, new_row) &&
			(differs(field, old_row, new_row) ||
			 !differs(field, through_engine(rules->merge, old_row), old_row)))
			fail_to_hold(rules, field, new_row);
}

TableView *
view_without_engine(const TableView *view)
{
	TableView *copy = memcpy(palloc(sizeof(TableView)), view, sizeof(TableView));
	TableSchema *schema = memcpy(palloc(sizeof(TableSchema)), view->schema, sizeof(TableSchema));

	schema->engine = ENGINE_DEDUPLICATE;
	copy->schema = schema;
	return copy;
}
