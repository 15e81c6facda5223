/* Which options go together, and with which columns and keys (Java's SchemaValidation). */
#include "table/schema/file_index_options.h"
#include "table/schema/option_checks.h"

/* For these rules Java counts a blank value too. */
static bool
is_set(const TableSchema *schema, TableOptionId id)
{
	return option_verbatim(schema, id) != NULL;
}

static FieldArray
checked_bucket_key(const TableSchema *schema)
{
	const char *key = option_key(schema, OPTION_BUCKET_KEY);
	const char *table = schema->origin->table;
	FieldArray fields;

	if (!option_is_set(schema, OPTION_BUCKET_KEY))
		return schema->sort_keys;
	fields = option_fields(schema, OPTION_BUCKET_KEY);
	array_each(field, fields)
	{
		if (fields_find(schema->partition_keys, field->id) >= 0)
			fail_option(table, key, "cannot have the partition column \"%s\"", field->name);
		if (schema_has_primary_key(schema) && fields_find(schema->primary_keys, field->id) < 0)
			fail_option(table, key, "cannot have \"%s\", which is outside the primary key",
						field->name);
		if (!type_is_scalar(&field->type))
			fail_option(table, key, "cannot have \"%s\", which is of type %s", field->name,
						field->type.name);
	}
	return fields;
}

static void
check_buckets(const TableSchema *schema)
{
	FieldArray key = checked_bucket_key(schema);
	bool keyed = schema_has_primary_key(schema);
	bool hashed = schema->bucket_count != UNHASHED_BUCKETS;
	bool predates_bucket_keys = schema->bucket_count == 1 && schema->format_version == 1;
	bool key_is_integer = key.count == 1 && (key.items[0]->type.kind == TYPE_INT ||
											 key.items[0]->type.kind == TYPE_BIGINT);
	const OptionRule rules[] = {
		{OPTION_BUCKET_KEY, !hashed && is_set(schema, OPTION_BUCKET_KEY),
		 "needs a \"bucket\" other than -1"},
		{OPTION_BUCKET, !keyed && schema->bucket_count == POSTPONED_BUCKET,
		 "can be -2 only with a primary key"},
		{OPTION_BUCKET, hashed && key.count == 0 && !predates_bucket_keys,
		 "needs a primary key or a \"bucket-key\""},
		{OPTION_BUCKET_FUNCTION_TYPE,
		 hashed && option_is(schema, OPTION_BUCKET_FUNCTION_TYPE, "mod") && !key_is_integer,
		 "can be mod only for a bucket key of one INT or BIGINT column"},
		{OPTION_FULL_COMPACTION_DELTA_COMMITS,
		 !keyed && !hashed && is_set(schema, OPTION_FULL_COMPACTION_DELTA_COMMITS),
		 "needs a primary key or a positive \"bucket\""},
	};

	enforce_option_rules(schema, rules, lengthof(rules));
}

static void
check_features(const TableSchema *schema)
{
	bool keyed = schema_has_primary_key(schema);
	bool hashed = schema->bucket_count != UNHASHED_BUCKETS;
	bool first_row = option_is(schema, OPTION_MERGE_ENGINE, "first-row");
	bool logs_input = option_is(schema, OPTION_CHANGELOG_PRODUCER, "input");
	bool logs_lookups = option_is(schema, OPTION_CHANGELOG_PRODUCER, "lookup");
	bool logs_compactions = option_is(schema, OPTION_CHANGELOG_PRODUCER, "full-compaction");
	bool streams_overwrites = option_boolean(schema, OPTION_STREAMING_READ_OVERWRITE);
	bool sequenced = is_set(schema, OPTION_SEQUENCE_FIELD);
	bool snapshot_ordered = option_boolean(schema, OPTION_SEQUENCE_SNAPSHOT_ORDERING);
	bool clustered = option_boolean(schema, OPTION_CLUSTERING_INCREMENTAL);
	const OptionRule rules[] = {
		{OPTION_CHANGELOG_PRODUCER, !keyed && (logs_input || logs_lookups || logs_compactions),
		 "needs a primary key"},
		{OPTION_CHANGELOG_PRODUCER, first_row && (logs_input || logs_compactions),
		 "must be none or lookup with the \"merge-engine\" first-row"},
		{OPTION_CHANGELOG_PRODUCER, schema->deletion_vectors && logs_compactions,
		 "cannot be full-compaction with \"deletion-vectors.enabled\""},
		{OPTION_FULL_COMPACTION_DELTA_COMMITS,
		 logs_lookups && is_set(schema, OPTION_FULL_COMPACTION_DELTA_COMMITS),
		 "cannot go with the \"changelog-producer\" lookup"},
		{OPTION_STREAMING_READ_OVERWRITE, streams_overwrites && !keyed, "needs a primary key"},
		{OPTION_STREAMING_READ_OVERWRITE, streams_overwrites && (logs_lookups || logs_compactions),
		 "cannot go with the \"changelog-producer\" lookup or full-compaction"},
		{OPTION_DELETION_VECTORS_ENABLED,
		 schema->deletion_vectors && first_row &&
			 !option_boolean(schema, OPTION_PK_CLUSTERING_OVERRIDE),
		 "cannot go with the \"merge-engine\" first-row"},
		{OPTION_SEQUENCE_FIELD, sequenced && first_row,
		 "cannot go with the \"merge-engine\" first-row"},
		{OPTION_SEQUENCE_FIELD, sequenced && keys_span_partitions(schema),
		 "needs a primary key that has every partition column"},
		{OPTION_SEQUENCE_SNAPSHOT_ORDERING, snapshot_ordered && !keyed, "needs a primary key"},
		{OPTION_SEQUENCE_SNAPSHOT_ORDERING, snapshot_ordered && sequenced,
		 "cannot go with \"sequence.field\""},
		{OPTION_SEQUENCE_SNAPSHOT_ORDERING,
		 snapshot_ordered && !option_boolean(schema, OPTION_WRITE_ONLY), "needs \"write-only\""},
		{OPTION_TABLE_READ_SEQUENCE_NUMBER_ENABLED,
		 !keyed && option_boolean(schema, OPTION_TABLE_READ_SEQUENCE_NUMBER_ENABLED),
		 "needs a primary key"},
		{OPTION_ROW_TRACKING_ENABLED, schema->row_tracking && keyed,
		 "cannot go with a primary key"},
		{OPTION_ROW_TRACKING_ENABLED, schema->row_tracking && hashed, "needs a \"bucket\" of -1"},
		{OPTION_DATA_EVOLUTION_ENABLED, schema->data_evolution && !schema->row_tracking,
		 "needs \"row-tracking.enabled\""},
		{OPTION_CLUSTERING_INCREMENTAL, clustered && keyed, "cannot go with a primary key"},
		{OPTION_CLUSTERING_INCREMENTAL, clustered && schema->data_evolution,
		 "cannot go with \"data-evolution.enabled\""},
		{OPTION_CLUSTERING_INCREMENTAL,
		 clustered && hashed && option_boolean(schema, OPTION_BUCKET_APPEND_ORDERED),
		 "needs \"bucket-append-ordered\" to be false in a table with buckets"},
		{OPTION_CLUSTERING_INCREMENTAL, clustered && hashed && schema->deletion_vectors,
		 "cannot go with \"deletion-vectors.enabled\" in a table with buckets"},
		{OPTION_MANIFEST_SORT_ENABLED,
		 option_boolean(schema, OPTION_MANIFEST_SORT_ENABLED) &&
			 schema->partition_keys.count == 0 && !hashed && !schema->data_evolution,
		 "needs partitions, buckets or \"data-evolution.enabled\""},
	};

	enforce_option_rules(schema, rules, lengthof(rules));
}

static void
check_limits(const TableSchema *schema)
{
	int64 least = option_integer(schema, OPTION_SNAPSHOT_NUM_RETAINED_MIN);
	int64 most = option_integer(schema, OPTION_SNAPSHOT_NUM_RETAINED_MAX);
	int64 least_logs = option_is_set(schema, OPTION_CHANGELOG_NUM_RETAINED_MIN)
						   ? option_integer(schema, OPTION_CHANGELOG_NUM_RETAINED_MIN)
						   : least;
	int64 most_logs = option_is_set(schema, OPTION_CHANGELOG_NUM_RETAINED_MAX)
						  ? option_integer(schema, OPTION_CHANGELOG_NUM_RETAINED_MAX)
						  : most;
	const OptionRule rules[] = {
		{OPTION_TARGET_FILE_ROW_NUM, option_integer(schema, OPTION_TARGET_FILE_ROW_NUM) < 1,
		 "must be at least 1"},
		{OPTION_SNAPSHOT_NUM_RETAINED_MIN, least < 1, "must be at least 1"},
		{OPTION_SNAPSHOT_NUM_RETAINED_MAX, most < least,
		 psprintf("must be at least \"snapshot.num-retained.min\", which is " INT64_FORMAT, least)},
		{OPTION_CHANGELOG_NUM_RETAINED_MIN, least_logs < 1, "must be at least 1"},
		{OPTION_CHANGELOG_NUM_RETAINED_MAX, most_logs < least_logs,
		 psprintf("must be at least \"changelog.num-retained.min\", which is " INT64_FORMAT,
				  least_logs)},
	};

	enforce_option_rules(schema, rules, lengthof(rules));
}

/* NULL if the option is absent. */
static const Field *
named_column(const TableSchema *schema, TableOptionId id)
{
	const char *name = option_verbatim(schema, id);
	const Field *field = name != NULL ? schema_field_by_name(schema, name) : NULL;

	if (name != NULL && field == NULL)
		fail_option(schema->origin->table, option_key(schema, id),
					"names the unknown column \"%s\"", name);
	return field;
}

static void
check_named_columns(const TableSchema *schema)
{
	const TableOptionId sort_key = OPTION_MANIFEST_SORT_PARTITION_FIELD;
	const Field *time = named_column(schema, OPTION_RECORD_LEVEL_TIME_FIELD);
	const Field *sorted =
		option_boolean(schema, OPTION_MANIFEST_SORT_ENABLED) && option_is_set(schema, sort_key)
			? named_column(schema, sort_key)
			: NULL;
	const OptionRule rules[] = {
		{OPTION_RECORD_LEVEL_TIME_FIELD,
		 time != NULL && time->type.kind != TYPE_INT && time->type.kind != TYPE_BIGINT &&
			 !type_is_timestamp(&time->type),
		 "must name an INT, BIGINT or TIMESTAMP column"},
		{sort_key, sorted != NULL && fields_find(schema->partition_keys, sorted->id) < 0,
		 "must name a partition column"},
	};

	named_column(schema, OPTION_ROWKIND_FIELD);
	enforce_option_rules(schema, rules, lengthof(rules));
}

static void
check_file_indexes(const TableSchema *schema)
{
	WantedIndexes wanted = wanted_file_indexes(schema);

	array_each(fault, wanted.faults)
		fail_option(schema->origin->table, fault.key, "%s", fault.cause);
}

void
check_option_mixes(const TableSchema *schema)
{
	check_buckets(schema);
	check_features(schema);
	check_limits(schema);
	check_named_columns(schema);
	check_file_indexes(schema);
	check_merge_options(schema);
}
