#include "write/upsert_check.h"

#include "table/schema/options.h"
#include "table/value/default_value.h"
#include "write/key/key_probe.h"

struct UpsertCheck
{
	FieldArray endangered; /* the columns that the foreign table lacks, and whose values matter */
	Filter *has_value;	   /* passes the rows that have something to lose there */
	KeyProbe *replaced;	   /* NULL if there are no such columns */
	KeyProbe *spanning;	   /* NULL unless keys span partitions, with fixed buckets */
};

/* Could a record that has the fallback in this column take a stored value away? */
static bool
overwrites(const MergeRules *rules, int column, const bool *has_column, Value fallback)
{
	MergeEngine engine = rules->schema->engine;
	Aggregator *aggregator = engine_picks(rules) ? NULL : rules->aggregators[column];

	if (engine_picks(rules))
		return engine == ENGINE_DEDUPLICATE;

	/* Without a value in its sequence field, the record itself would lose to the stored row. */
	array_each(ordering, rules->sequence_fields)
		if (ordering == column)
			return true;
	if (engine == ENGINE_PARTIAL_UPDATE && rules->grouped[column] &&
		!engine_reaches_group(rules, column, has_column))
		return false;
	if (aggregator != NULL)
		return !aggregator_accumulates(aggregator) &&
			   (!fallback.is_null || aggregator_add(aggregator, (Value){0}, NULL_VALUE).is_null);
	return !fallback.is_null || (engine == ENGINE_PARTIAL_UPDATE && rules->grouped[column]);
}

static void
watch_column(UpsertCheck *check, const Field *field, Value fallback)
{
	array_push(check->endangered, field);
	filter_add(check->has_value, fallback.is_null || type_is_nested(&field->type)
									 ? filter_null_test(field->position, false)
									 : filter_compare(field->position, field->type.layout,
													  COMPARE_UNEQUAL, fallback));
}

static KeyProbe *
create_row_probe(const TableSchema *schema)
{
	FieldArray row_key = fields_copy(schema->primary_keys);

	/* With dynamic buckets, a record finds its key's row in any partition. */
	if (schema->bucket_mode != BUCKETS_DYNAMIC)
		array_each(key, schema->partition_keys)
			fields_include(&row_key, key);
	return key_probe_create(row_key);
}

static UpsertCheck *
finish_check(UpsertCheck check, const TableSchema *schema)
{
	if (check.endangered.count > 0)
		check.replaced = create_row_probe(schema);
	return check.replaced != NULL || check.spanning != NULL
			   ? memcpy(palloc(sizeof(check)), &check, sizeof(check))
			   : NULL;
}

UpsertCheck *
upsert_check_for_insert(const MergeRules *rules, const bool *has_column, TimeZone *zone)
{
	const TableSchema *schema = rules->schema;
	UpsertCheck check = {.has_value = filter_junction(FILTER_OR)};
	bool *has_value = palloc(schema->fields.count * sizeof(bool));

	array_each(field, schema->fields)
		has_value[field->position] = has_column[field->position] || field->default_value != NULL;
	array_each(field, schema->fields)
	{
		Value fallback;

		/* A default that cannot be read fails the first row anyway. */
		if (!has_column[field->position] && fields_find(schema->primary_keys, field->id) < 0 &&
			fields_find(schema->partition_keys, field->id) < 0 &&
			default_value_parse(field, zone, &fallback) &&
			overwrites(rules, field->position, has_value, fallback))
			watch_column(&check, field, fallback);
	}
	if (keys_span_partitions(schema) && schema->bucket_mode != BUCKETS_DYNAMIC)
		check.spanning = key_probe_create(schema->primary_keys);
	return finish_check(check, schema);
}

/*
 * With changelog-producer "input", streaming readers take back the values that the deletion's
 * record has.
 */
UpsertCheck *
upsert_check_for_delete(const MergeRules *rules, const bool *has_column)
{
	const TableSchema *schema = rules->schema;
	UpsertCheck check = {.has_value = filter_junction(FILTER_OR)};

	if (schema->engine == ENGINE_DEDUPLICATE &&
		option_is(schema, OPTION_CHANGELOG_PRODUCER, "input"))
		array_each(field, schema->fields)
			if (!has_column[field->position])
				watch_column(&check, field, NULL_VALUE);
	return finish_check(check, schema);
}

void
upsert_check_add(UpsertCheck *check, const Value *fields)
{
	if (check->replaced != NULL)
		key_probe_add(check->replaced, fields);
	if (check->spanning != NULL)
		key_probe_add(check->spanning, fields);
}

/* No key is named: that of an UPDATE or a DELETE may be one that the user must not read. */
void
require_no_lost_values(UpsertCheck *check, const TableView *before, const char *foreign_table)
{
	if (check->replaced != NULL &&
		key_probe_search(check->replaced, before, check->has_value, 1) != NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg_plural(
					"cannot change rows through foreign table \"%s\": it lacks the column %s",
					"cannot change rows through foreign table \"%s\": it lacks the columns %s",
					check->endangered.count, foreign_table, fields_describe(check->endangered)),
				errdetail("One of the statement's keys has a value there, which would be lost."),
				errhint("Call paimon.refresh_schema(), which adds what is missing."));
}

void
require_no_doubled_keys(UpsertCheck *check, const TableView *after)
{
	const char *key = check->spanning != NULL
						  ? key_probe_search(check->spanning, after, filter_junction(FILTER_AND), 2)
						  : NULL;

	if (key != NULL)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot insert into Paimon table \"%s\": the key %s would be in two partitions",
				   after->table->name, key),
			errdetail(
				"The primary key does not include the partition columns, and with fixed buckets a row replaces only one in its own partition."),
			errhint("Delete the old row first. That can be in the same transaction."));
}
