/* Paimon's rules that are worked out from several options at once. */
#include "table/schema/options.h"

bool
produces_changelog(const TableSchema *schema)
{
	return !option_is(schema, OPTION_CHANGELOG_PRODUCER, "none");
}

bool
changelog_needs_compaction(const TableSchema *schema)
{
	return option_is(schema, OPTION_CHANGELOG_PRODUCER, "lookup") ||
		   option_is(schema, OPTION_CHANGELOG_PRODUCER, "full-compaction");
}

bool
compacts_by_lookup(const TableSchema *schema)
{
	return schema_has_primary_key(schema) &&
		   (schema->engine == ENGINE_FIRST_ROW || schema->deletion_vectors ||
			option_is(schema, OPTION_CHANGELOG_PRODUCER, "lookup") ||
			option_boolean(schema, OPTION_FORCE_LOOKUP));
}

const char *
field_aggregate(const TableSchema *schema, const Field *field)
{
	const char *function = field_option_string(schema, field, OPTION_FIELDS_AGGREGATE_FUNCTION);
	bool aggregates_all = schema->engine == ENGINE_AGGREGATION;

	if (field->position < 0 || fields_find(schema->primary_keys, field->id) >= 0 ||
		fields_find(schema->partition_keys, field->id) >= 0)
		return NULL;
	if (aggregates_all && fields_find(option_fields(schema, OPTION_SEQUENCE_FIELD), field->id) >= 0)
		return "last_value";
	if (function == NULL)
		function = option_string(schema, OPTION_FIELDS_DEFAULT_AGGREGATE_FUNCTION);
	return function == NULL && aggregates_all ? "last_non_null_value" : function;
}

/* As Java's CoreOptions.numLevels(). */
int
top_level(const TableSchema *schema)
{
	int64 level = option_is_set(schema, OPTION_NUM_LEVELS)
					  ? Max(option_integer(schema, OPTION_NUM_LEVELS), 1) - 1
					  : option_integer(schema, OPTION_NUM_SORTED_RUN_COMPACTION_TRIGGER);

	return (int) Min(Max(level, 1), PG_INT32_MAX);
}

/* As Java's AbstractBatchTableScan. */
bool
hides_level_zero(const TableSchema *schema)
{
	return schema_has_primary_key(schema) &&
		   (schema->deletion_vectors
				? !option_boolean(schema, OPTION_DELETION_VECTORS_MERGE_ON_READ)
				: schema->engine == ENGINE_FIRST_ROW) &&
		   option_is(schema, OPTION_BATCH_SCAN_MODE, "none");
}
