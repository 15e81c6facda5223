/* Refuses an operation by the name of the option that rules it out. */
#include "table/schema/options.h"

static bool
belongs_to(const TableSchema *schema, TableClass tables)
{
	switch (tables)
	{
		case ALL_TABLES:
			return true;
		case KEYLESS_TABLES:
			return !schema_has_primary_key(schema);
		case PARTITIONED_TABLES:
			return schema->partition_keys.count > 0;
	}
	pg_unreachable();
}

/* The key under which the table gives the option a value that is not harmless, or NULL. */
static const char *
harmful_key(const TableSchema *schema, TableOptionId id)
{
	const TableOption *option = &table_options[id];
	StringArray keys = {0};

	if (strchr(option->key, '*') == NULL)
		return option_is_harmless(option, option_string(schema, id)) ? NULL
																	 : option_key(schema, id);
	keys = option_keys_of(schema, id);
	array_each(key, keys)
		if (!option_is_harmless(option, stored_option(schema, key)))
			return key;
	return NULL;
}

/* Names the widest action that the option rules out, so that the user need not try the others. */
static const char *
refused_action(const TableOption *option)
{
	static const struct
	{
		TableOperation operation;
		const char *action;
	} actions[] = {{OP_READ, "read"},
				   {OP_COMMIT, "change"},
				   {OP_DROP_PARTITION, "add or drop partitions of"},
				   {OP_TAG, "tag"}};

	for (size_t i = 0; i < lengthof(actions); i++)
		if ((option->rules_out & ONLY(actions[i].operation)) != 0)
			return actions[i].action;
	return "write";
}

/*
 * Lists all such options, since Java does not let "scan.mode" stay or go without the option that it
 * refers to.
 */
static const char *
keys_for_one_job(const TableSchema *schema)
{
	StringInfo keys = makeStringInfo();

	for (TableOptionId id = 0; id < TABLE_OPTION_COUNT; id++)
	{
		const char *key = table_options[id].is_for_one_job ? harmful_key(schema, id) : NULL;

		if (key != NULL)
			appendStringInfo(keys, "%s\"%s\"", keys->len > 0 ? " and " : "", key);
	}
	return keys->data;
}

static const Refusal *
refusal_by_option(const TableSchema *schema, const TableOption *option, const char *key)
{
	/* Other values are not shown: they can be long, or secret. */
	bool shows_value = option->harmless != NULL;
	Refusal *refusal =
		refusal_of_feature(refused_action(option), schema->origin->table,
						   shows_value ? psprintf("the value \"%s\" of its option \"%s\"",
												  stored_option(schema, key), key)
									   : psprintf("its option \"%s\"", key));

	if (option->is_for_one_job)
		refusal->remedy = psprintf(
			"Remove %s with paimon.set_options(). Give such options only to the Flink or Spark jobs that need them.",
			keys_for_one_job(schema));
	return refusal;
}

/* An UPDATE under Data Evolution writes no other columns than those that it changes. */
static bool
is_judged_by_column(const TableSchema *schema, TableOperation operation, TableOptionId id)
{
	return operation == OP_UPDATE && schema->data_evolution &&
		   (id == OPTION_BLOB_DESCRIPTOR_FIELD || id == OPTION_BLOB_VIEW_FIELD ||
			id == OPTION_VIDEO_FRAME_FIELD || id == OPTION_VECTOR_FILE_FORMAT);
}

const Refusal *
refusal_by_options(const TableSchema *schema, TableOperation operation)
{
	for (TableOptionId id = 0; id < TABLE_OPTION_COUNT; id++)
	{
		const TableOption *option = &table_options[id];
		const char *key =
			(option->rules_out & ONLY(operation)) != 0 && belongs_to(schema, option->only_for)
				? harmful_key(schema, id)
				: NULL;

		if (key != NULL && !is_judged_by_column(schema, operation, id))
			return refusal_by_option(schema, option, key);
	}
	if (schema->engine == ENGINE_UNKNOWN && operation != OP_LIST && operation != OP_SET_OPTIONS)
		return refusal_of_feature(
			"read", schema->origin->table,
			psprintf("the merge engine \"%s\"", option_string(schema, OPTION_MERGE_ENGINE)));
	return NULL;
}
