/* Which options go together, and with which columns and keys. */
#include "table/option_checks.h"
#include "table/options.h"

static bool
is_set(const TableSchema *schema, const char *key)
{
	return option_verbatim(schema, key) != NULL;
}

static bool
is_on(const TableSchema *schema, const char *key)
{
	return option_boolean(schema, key, false);
}

static bool
is_write_only(const TableSchema *schema)
{
	return option_boolean(schema, "write-only", is_on(schema, "write.compaction-skip"));
}

static bool
keys_cross_partitions(const TableSchema *schema)
{
	return schema_has_primary_key(schema) &&
		   schema->primary_keys.count - schema->sort_keys.count < schema->partition_keys.count;
}

static FieldArray
checked_bucket_key(const TableSchema *schema)
{
	static const char key[] = "bucket-key";
	const char *table = schema->origin->table;
	FieldArray fields;

	if (option_string(schema, key, NULL) == NULL)
		return schema->sort_keys;
	fields = option_fields(schema, key, option_verbatim(schema, key));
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
	bool predates_bucket_keys =
		schema->bucket_count == 1 &&
		member_integer_or(schema->document, "version", 1, schema->origin) == 1;
	bool key_is_integer = key.count == 1 && (key.items[0]->type.kind == TYPE_INT ||
											 key.items[0]->type.kind == TYPE_BIGINT);
	const OptionRule rules[] = {
		{"bucket-key", !hashed && is_set(schema, "bucket-key"), "needs a \"bucket\" other than -1"},
		{"bucket", !keyed && schema->bucket_count == POSTPONED_BUCKET,
		 "can be -2 only with a primary key"},
		{"bucket", hashed && key.count == 0 && !predates_bucket_keys,
		 "needs a primary key or a \"bucket-key\""},
		{"bucket-function.type",
		 hashed && option_is(schema, "bucket-function.type", "mod") && !key_is_integer,
		 "can be mod only for a bucket key of one INT or BIGINT column"},
		{"full-compaction.delta-commits",
		 !keyed && !hashed && is_set(schema, "full-compaction.delta-commits"),
		 "needs a primary key or a positive \"bucket\""},
	};

	enforce_option_rules(schema, rules, lengthof(rules));
}

static void
check_features(const TableSchema *schema)
{
	bool keyed = schema_has_primary_key(schema);
	bool hashed = schema->bucket_count != UNHASHED_BUCKETS;
	bool first_row = option_is(schema, "merge-engine", "first-row");
	bool logs_input = option_is(schema, "changelog-producer", "input");
	bool logs_lookups = option_is(schema, "changelog-producer", "lookup");
	bool logs_compactions = option_is(schema, "changelog-producer", "full-compaction");
	bool streams_overwrites = is_on(schema, "streaming-read-overwrite");
	bool sequenced = is_set(schema, "sequence.field");
	bool snapshot_ordered = is_on(schema, "sequence.snapshot-ordering");
	bool clustered = is_on(schema, "clustering.incremental");
	const OptionRule rules[] = {
		{"changelog-producer", !keyed && (logs_input || logs_lookups || logs_compactions),
		 "needs a primary key"},
		{"changelog-producer", first_row && (logs_input || logs_compactions),
		 "must be none or lookup with the \"merge-engine\" first-row"},
		{"changelog-producer", schema->deletion_vectors && logs_compactions,
		 "cannot be full-compaction with \"deletion-vectors.enabled\""},
		{"full-compaction.delta-commits",
		 logs_lookups && is_set(schema, "full-compaction.delta-commits"),
		 "cannot go with the \"changelog-producer\" lookup"},
		{"streaming-read-overwrite", streams_overwrites && !keyed, "needs a primary key"},
		{"streaming-read-overwrite", streams_overwrites && (logs_lookups || logs_compactions),
		 "cannot go with the \"changelog-producer\" lookup or full-compaction"},
		{"deletion-vectors.enabled",
		 schema->deletion_vectors && first_row && !is_on(schema, "pk-clustering-override"),
		 "cannot go with the \"merge-engine\" first-row"},
		{"sequence.field", sequenced && first_row, "cannot go with the \"merge-engine\" first-row"},
		{"sequence.field", sequenced && keys_cross_partitions(schema),
		 "needs a primary key that has every partition column"},
		{"sequence.snapshot-ordering", snapshot_ordered && !keyed, "needs a primary key"},
		{"sequence.snapshot-ordering", snapshot_ordered && sequenced,
		 "cannot go with \"sequence.field\""},
		{"sequence.snapshot-ordering", snapshot_ordered && !is_write_only(schema),
		 "needs \"write-only\""},
		{"table-read.sequence-number.enabled",
		 !keyed && is_on(schema, "table-read.sequence-number.enabled"), "needs a primary key"},
		{"row-tracking.enabled", schema->row_tracking && keyed, "cannot go with a primary key"},
		{"row-tracking.enabled", schema->row_tracking && hashed, "needs a \"bucket\" of -1"},
		{"data-evolution.enabled", schema->data_evolution && !schema->row_tracking,
		 "needs \"row-tracking.enabled\""},
		{"clustering.incremental", clustered && keyed, "cannot go with a primary key"},
		{"clustering.incremental", clustered && schema->data_evolution,
		 "cannot go with \"data-evolution.enabled\""},
		{"clustering.incremental",
		 clustered && hashed && option_boolean(schema, "bucket-append-ordered", true),
		 "needs \"bucket-append-ordered\" to be false in a table with buckets"},
		{"clustering.incremental", clustered && hashed && schema->deletion_vectors,
		 "cannot go with \"deletion-vectors.enabled\" in a table with buckets"},
		{"manifest-sort.enabled",
		 is_on(schema, "manifest-sort.enabled") && schema->partition_keys.count == 0 && !hashed &&
			 !schema->data_evolution,
		 "needs partitions, buckets or \"data-evolution.enabled\""},
	};

	enforce_option_rules(schema, rules, lengthof(rules));
}

static void
check_limits(const TableSchema *schema)
{
	int64 least = option_integer(schema, "snapshot.num-retained.min", 10);
	int64 most = option_integer(schema, "snapshot.num-retained.max", PG_INT32_MAX);
	int64 least_logs = option_integer(schema, "changelog.num-retained.min", least);
	int64 most_logs = option_integer(schema, "changelog.num-retained.max", most);
	const OptionRule rules[] = {
		{"target-file-row-num", option_integer(schema, "target-file-row-num", 1) < 1,
		 "must be at least 1"},
		{"snapshot.num-retained.min", least < 1, "must be at least 1"},
		{"snapshot.num-retained.max", most < least,
		 psprintf("must be at least \"snapshot.num-retained.min\", which is " INT64_FORMAT, least)},
		{"changelog.num-retained.min", least_logs < 1, "must be at least 1"},
		{"changelog.num-retained.max", most_logs < least_logs,
		 psprintf("must be at least \"changelog.num-retained.min\", which is " INT64_FORMAT,
				  least_logs)},
	};

	enforce_option_rules(schema, rules, lengthof(rules));
}

/* NULL if the option is absent. */
static const Field *
named_column(const TableSchema *schema, const char *key)
{
	const char *name = option_verbatim(schema, key);
	const Field *field = name != NULL ? schema_field_by_name(schema, name) : NULL;

	if (name != NULL && field == NULL)
		fail_option(schema->origin->table, key, "names the unknown column \"%s\"", name);
	return field;
}

static void
check_named_columns(const TableSchema *schema)
{
	static const char sort_key[] = "manifest-sort.partition-field";
	const Field *time = named_column(schema, "record-level.time-field");
	const Field *sorted =
		is_on(schema, "manifest-sort.enabled") && option_string(schema, sort_key, NULL) != NULL
			? named_column(schema, sort_key)
			: NULL;
	const OptionRule rules[] = {
		{"record-level.time-field",
		 time != NULL && time->type.kind != TYPE_INT && time->type.kind != TYPE_BIGINT &&
			 !type_is_timestamp(&time->type),
		 "must name an INT, BIGINT or TIMESTAMP column"},
		{sort_key, sorted != NULL && fields_find(schema->partition_keys, sorted->id) < 0,
		 "must name a partition column"},
	};

	named_column(schema, "rowkind.field");
	enforce_option_rules(schema, rules, lengthof(rules));
}

void
check_option_mixes(const TableSchema *schema)
{
	check_buckets(schema);
	check_features(schema);
	check_limits(schema);
	check_named_columns(schema);
	check_merge_options(schema);
}
