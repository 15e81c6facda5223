#include "read/merge/engine.h"

#include "table/schema/options.h"

static int
compare_columns(const MergeRules *rules, IntegerArray columns, bool descending, const Value *a,
				const Value *b)
{
	array_each(column, columns)
	{
		int order =
			value_compare(rules->columns.items[column]->type.layout, &a[column], &b[column]);

		/* NULL comes first in either direction. */
		if (order != 0)
			return descending && !a[column].is_null && !b[column].is_null ? -THREE_WAY(order, 0)
																		  : order;
	}
	return 0;
}

int
compare_record_keys(const MergeRules *rules, const Value *a, const Value *b)
{
	return compare_columns(rules, rules->keys, false, a, b);
}

int
compare_record_ages(const MergeRules *rules, const Value *a, const Value *b)
{
	int order = compare_columns(rules, rules->sequence_fields, rules->descending, a, b);

	if (order == 0)
		order = THREE_WAY(a[rules->sequence].integer, b[rules->sequence].integer);
	return order != 0
			   ? order
			   : is_retraction(b[rules->kind].integer) - is_retraction(a[rules->kind].integer);
}

static void
fail_retraction(const MergeRules *rules)
{
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("merge engine \"%s\" of Paimon table \"%s\" cannot take a deleted row",
				   option_string(rules->schema, OPTION_MERGE_ENGINE), rules->schema->origin->table),
			errhint("Set the table's option \"ignore-delete\" to true."));
}

int
engine_pick(const MergeRules *rules, const Value *const *records, int count)
{
	int picked = -1;

	/* Java's ReducerMergeFunctionWrapper yields a key's only record without asking the engine. */
	if (count == 1)
		return 0;
	for (int i = 0; i < count; i++)
	{
		bool retracts = is_retraction(records[i][rules->kind].integer);

		if (retracts && rules->ignores_deletes)
			continue;
		if (retracts && rules->schema->engine == ENGINE_FIRST_ROW)
			fail_retraction(rules);
		if (picked < 0 || rules->schema->engine == ENGINE_DEDUPLICATE)
			picked = i;
	}
	return picked;
}

static void
copy_record(const MergeRules *rules, Value *row, const Value *record)
{
	memcpy(row, record, rules->columns.count * sizeof(Value));
}

/* A record whose ordering columns are all NULL leaves the group alone. */
static bool
record_omits_group(const SequenceGroup *group, const Value *record)
{
	array_each(column, group->ordering)
		if (!record[column].is_null)
			return false;
	return true;
}

/*
 * Applies a record to one sequence group. A newer record replaces the group's values, even with
 * NULLs. An older one still counts in aggregated columns.
 *
 * Returns true if the record decides whether the whole row exists, by the option
 * "partial-update.remove-record-on-sequence-group".
 */
static bool
apply_to_group(const MergeRules *rules, const SequenceGroup *group, const Value *record, Value *row)
{
	int64 kind = record[rules->kind].integer;
	bool is_newer = compare_columns(rules, group->ordering, false, record, row) >= 0;

	if (record_omits_group(group, record))
		return false;
	if (is_newer && kind == ROW_DELETE && group->removes_on_delete)
		return true;
	array_each(column, group->covered)
	{
		Aggregator *aggregator = rules->aggregators[column];

		if (aggregator == NULL && is_newer)
			row[column] = is_retraction(kind) ? NULL_VALUE : record[column];
		else if (aggregator != NULL && is_retraction(kind))
			row[column] = aggregator_retract(aggregator, row[column], record[column]);
		else if (aggregator != NULL)
			row[column] = is_newer ? aggregator_add(aggregator, row[column], record[column])
								   : aggregator_add_older(aggregator, row[column], record[column]);
	}
	if (is_newer)
		array_each(column, group->ordering)
			row[column] = record[column];
	return is_newer && group->removes_on_delete && !is_retraction(kind);
}

static bool
apply_to_groups(const MergeRules *rules, const Value *record, Value *row)
{
	bool decides = false;

	array_each(group, rules->groups)
		if (!decides || !is_retraction(record[rules->kind].integer))
			decides |= apply_to_group(rules, group, record, row);
	return decides;
}

static Value
update_column(Aggregator *aggregator, Value old, Value new)
{
	if (aggregator != NULL)
		return aggregator_add(aggregator, old, new);
	return new.is_null ? old : new;
}

/* As Java's PartialUpdateMergeFunction. Returns whether the row ends up deleted. */
static bool
fold_partial_updates(const MergeRules *rules, const Value *const *records, int count, Value *row)
{
	bool deleted = false;
	bool inserted = false;

	/* Java starts from a leading retraction's values, even if the table ignores deletes. */
	if (is_retraction(records[0][rules->kind].integer))
		copy_record(rules, row, records[0]);
	for (int i = 0; i < count; i++)
	{
		const Value *record = records[i];
		int64 kind = record[rules->kind].integer;

		CHECK_FOR_INTERRUPTS();
		if (!is_retraction(kind))
		{
			/* As in Java 2.1. Before that, any later record brought a deleted row back. */
			if (rules->groups.count == 0 || apply_to_groups(rules, record, row))
				deleted = false;
			for (int column = 0; column < rules->columns.count; column++)
				if (!rules->grouped[column])
					row[column] =
						update_column(rules->aggregators[column], row[column], record[column]);
			inserted = true;
			continue;
		}
		if (rules->ignores_deletes)
			continue;
		if (rules->groups.count == 0 && !rules->removes_on_delete)
			fail_retraction(rules);
		if (rules->groups.count > 0 ? apply_to_groups(rules, record, row) : kind == ROW_DELETE)
		{
			deleted = true;
			copy_record(rules, row, record);
		}
		row[rules->sequence] = record[rules->sequence];
	}
	return deleted || !inserted;
}

/*
 * As Java's AggregateMergeFunction. Returns whether the row ends up deleted. After a DELETE that
 * removes the row, later records are aggregated on top of that DELETE's own values.
 */
static bool
fold_aggregates(const MergeRules *rules, const Value *const *records, int count, Value *row)
{
	bool deleted = false;

	for (int i = 0; i < count; i++)
	{
		const Value *record = records[i];
		int64 kind = record[rules->kind].integer;

		CHECK_FOR_INTERRUPTS();
		deleted = rules->removes_on_delete && kind == ROW_DELETE;
		for (int column = 0; column < rules->columns.count; column++)
		{
			Aggregator *aggregator = rules->aggregators[column];

			if (deleted || aggregator == NULL)
				row[column] = record[column];
			else
				row[column] = is_retraction(kind)
								  ? aggregator_retract(aggregator, row[column], record[column])
								  : aggregator_add(aggregator, row[column], record[column]);
		}
	}
	return deleted;
}

void
engine_apply(const MergeRules *rules, const Value *const *records, int count, Value *row)
{
	bool deleted;

	for (int column = 0; column < rules->columns.count; column++)
	{
		row[column] = NULL_VALUE;
		if (rules->aggregators[column] != NULL)
			aggregator_reset(rules->aggregators[column]);
	}
	deleted = rules->schema->engine == ENGINE_AGGREGATION
				  ? fold_aggregates(rules, records, count, row)
				  : fold_partial_updates(rules, records, count, row);
	for (int column = 0; column < rules->columns.count; column++)
		if (rules->aggregators[column] != NULL)
			row[column] = aggregator_finish(rules->aggregators[column], row[column]);
	row[rules->kind] = (Value){.integer = deleted ? ROW_DELETE : ROW_INSERT};
}

bool
engine_fold(const MergeRules *rules, const Value *const *records, int count, Value *row)
{
	if (count == 1 || engine_picks(rules))
	{
		int picked = engine_pick(rules, records, count);

		if (picked >= 0)
			copy_record(rules, row, records[picked]);
		return picked >= 0;
	}
	engine_apply(rules, records, count, row);
	return true;
}

static bool
is_among(IntegerArray columns, int wanted)
{
	array_each(column, columns)
		if (column == wanted)
			return true;
	return false;
}

bool
engine_reaches_group(const MergeRules *rules, int column, const bool *has_value)
{
	array_each(group, rules->groups)
	{
		if (!is_among(group->ordering, column) && !is_among(group->covered, column))
			continue;
		array_each(ordering, group->ordering)
			if (has_value[ordering])
				return true;
	}
	return false;
}
