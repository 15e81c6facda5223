#include "system/system_table.h"

#include "system/contents.h"
#include "system/history.h"
#include "table/schema/options.h"

#define BRANCH_PREFIX "$branch_"

const SystemTable no_system_table = {"", SYSTEM_TABLE_NONE};

static const SystemTable system_tables[] = {
	{"$audit_log", SYSTEM_TABLE_AUDIT_LOG},
	{"$branches", SYSTEM_TABLE_LISTING, &branch_listing},
	{"$buckets", SYSTEM_TABLE_LISTING, &bucket_listing},
	{"$consumers", SYSTEM_TABLE_LISTING, &consumer_listing},
	{"$files", SYSTEM_TABLE_LISTING, &file_listing},
	{"$manifests", SYSTEM_TABLE_LISTING, &manifest_listing},
	{"$options", SYSTEM_TABLE_LISTING, &option_listing},
	{"$partitions", SYSTEM_TABLE_LISTING, &partition_listing},
	{"$ro", SYSTEM_TABLE_READ_OPTIMIZED},
	{"$row_tracking", SYSTEM_TABLE_ROW_TRACKING},
	{"$schemas", SYSTEM_TABLE_LISTING, &schema_listing},
	{"$snapshots", SYSTEM_TABLE_LISTING, &snapshot_listing},
	{"$table_indexes", SYSTEM_TABLE_LISTING, &index_listing},
	{"$tags", SYSTEM_TABLE_LISTING, &tag_listing},
};

static const char *
take_until_dollar(const char **text)
{
	const char *taken = pnstrdup(*text, strcspn(*text, "$"));

	*text += strlen(taken);
	return taken;
}

static void
fail_system_table(const char *name, const char *suffix)
{
	StringInfo known = makeStringInfo();

	for (size_t i = 0; i < lengthof(system_tables); i++)
		appendStringInfo(known, "%s%s", i > 0 ? ", " : "", system_tables[i].suffix);
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot read Paimon table \"%s\": the system table \"%s\" is not supported",
				   name, suffix),
			errhint("The supported ones are: %s.", known->data));
}

TableName
table_name_parse(const char *name)
{
	const char *rest = name;
	TableName parsed = {take_until_dollar(&rest), NULL, &no_system_table};

	if (string_starts_with(rest, BRANCH_PREFIX))
	{
		rest += strlen(BRANCH_PREFIX);
		parsed.branch = take_until_dollar(&rest);
	}
	for (size_t i = 0; i < lengthof(system_tables); i++)
		if (pg_strcasecmp(rest, system_tables[i].suffix) == 0)
			parsed.system_table = &system_tables[i];
	if (*rest != '\0' && parsed.system_table == &no_system_table)
		fail_system_table(name, rest);
	return parsed;
}

void
require_system_table(const SystemTable *system_table, const TableSchema *schema)
{
	if (system_table->kind == SYSTEM_TABLE_ROW_TRACKING && !schema->row_tracking)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"Paimon table \"%s\" has no row ids: it lacks the option \"row-tracking.enabled\"",
				schema->origin->table),
			errhint("The option can only be set when a table is created."));
}

FieldArray
system_table_fields(const SystemTable *system_table, const TableSchema *schema)
{
	FieldArray fields = {0};

	if (system_table->listing != NULL)
		return listing_fields(system_table->listing);
	if (system_table->kind == SYSTEM_TABLE_AUDIT_LOG)
	{
		array_push(fields, &row_kind_field);
		if (schema_has_primary_key(schema) &&
			option_boolean(schema, OPTION_TABLE_READ_SEQUENCE_NUMBER_ENABLED))
			array_push(fields, &sequence_number_field);
	}
	array_push_all(fields, schema->fields);
	if (system_table->kind == SYSTEM_TABLE_ROW_TRACKING)
	{
		array_push(fields, &row_id_field);
		array_push(fields, &sequence_number_field);
	}
	return fields;
}

void
system_table_shape_scan(const SystemTable *system_table, ScanSpec *spec)
{
	spec->top_level_only = system_table->kind == SYSTEM_TABLE_READ_OPTIMIZED;
	spec->keeps_retractions = system_table->kind == SYSTEM_TABLE_AUDIT_LOG;
}
