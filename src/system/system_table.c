#include "system/system_table.h"

#include "system/contents.h"
#include "system/history.h"
#include "table/schema/options.h"

#define BRANCH_PREFIX "$branch_"

const TableVariant plain_variant = {"", VARIANT_PLAIN};

static const TableVariant system_tables[] = {
	{"$audit_log", VARIANT_AUDIT_LOG},
	{"$branches", VARIANT_LISTING, &branch_listing},
	{"$buckets", VARIANT_LISTING, &bucket_listing},
	{"$consumers", VARIANT_LISTING, &consumer_listing},
	{"$files", VARIANT_LISTING, &file_listing},
	{"$manifests", VARIANT_LISTING, &manifest_listing},
	{"$options", VARIANT_LISTING, &option_listing},
	{"$partitions", VARIANT_LISTING, &partition_listing},
	{"$ro", VARIANT_READ_OPTIMIZED},
	{"$row_tracking", VARIANT_ROW_TRACKING},
	{"$schemas", VARIANT_LISTING, &schema_listing},
	{"$snapshots", VARIANT_LISTING, &snapshot_listing},
	{"$table_indexes", VARIANT_LISTING, &index_listing},
	{"$tags", VARIANT_LISTING, &tag_listing},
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

VariantName
variant_name_parse(const char *name)
{
	const char *rest = name;
	VariantName parsed = {take_until_dollar(&rest), NULL, &plain_variant};

	if (string_starts_with(rest, BRANCH_PREFIX))
	{
		rest += strlen(BRANCH_PREFIX);
		parsed.branch = take_until_dollar(&rest);
	}
	for (size_t i = 0; i < lengthof(system_tables); i++)
		if (pg_strcasecmp(rest, system_tables[i].suffix) == 0)
			parsed.variant = &system_tables[i];
	if (*rest != '\0' && parsed.variant == &plain_variant)
		fail_system_table(name, rest);
	return parsed;
}

void
require_variant(const TableVariant *variant, const TableSchema *schema)
{
	if (variant->kind == VARIANT_ROW_TRACKING && !schema->row_tracking)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"Paimon table \"%s\" has no row ids: it lacks the option \"row-tracking.enabled\"",
				schema->origin->table),
			errhint("The option can only be set when a table is created."));
}

FieldArray
variant_fields(const TableVariant *variant, const TableSchema *schema)
{
	FieldArray fields = {0};

	if (variant->listing != NULL)
		return listing_fields(variant->listing);
	if (variant->kind == VARIANT_AUDIT_LOG)
	{
		array_push(fields, &row_kind_field);
		if (schema_has_primary_key(schema) &&
			option_boolean(schema, OPTION_TABLE_READ_SEQUENCE_NUMBER_ENABLED))
			array_push(fields, &sequence_number_field);
	}
	array_each(field, schema->fields)
		array_push(fields, field);
	if (variant->kind == VARIANT_ROW_TRACKING)
	{
		array_push(fields, &row_id_field);
		array_push(fields, &sequence_number_field);
	}
	return fields;
}

void
variant_shape_scan(const TableVariant *variant, ScanSpec *spec)
{
	spec->top_level_only = variant->kind == VARIANT_READ_OPTIMIZED;
	spec->keeps_retractions = variant->kind == VARIANT_AUDIT_LOG;
}
