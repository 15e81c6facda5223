#include "table/features.h"

#include "table/option_checks.h"
#include "table/options.h"

/* An option that is refused unless it is absent or has its harmless value. */
typedef struct Feature
{
	const char *key; /* a "*" stands for any text */
	const char *harmless_value;
} Feature;

/* Only the catalog knows who may see what, and the statistics of files hold values too. */
static const Feature listing_features[] = {
	{"query-auth.enabled", "false"},
	{NULL, NULL},
};

/* These make Java read other rows than those of the latest snapshot, or read them differently. */
static const Feature read_features[] = {
	{"branch", "main"},
	{"chain-table.enabled", "false"},
	{"data-evolution.nested-field.enabled", "false"},
	{"incremental-between", NULL},
	{"incremental-between-timestamp", NULL},
	{"incremental-to-auto-tag", NULL},
	{"pk-clustering-override", "false"},
	{"postpone.merge-on-read", "false"},
	{"scan.bucket", NULL},
	{"scan.creation-time-millis", NULL},
	{"scan.file-creation-time-millis", NULL},
	{"scan.snapshot-id", NULL},
	{"scan.tag-name", NULL},
	{"scan.timestamp", NULL},
	{"scan.timestamp-millis", NULL},
	{"scan.version", NULL},
	{"scan.watermark", NULL},
	{NULL, NULL},
};

/* These need work at each commit that only Java can do. */
static const Feature commit_features[] = {
	{"commit.callbacks", NULL},
	{"metadata.iceberg-compatible", "false"},
	{"metadata.iceberg.storage", "disabled"},
	{NULL, NULL},
};

/* A change to one branch could uncover or hide a partition of the other. */
static const Feature branch_features[] = {
	{"scan.fallback-branch", NULL},
	{"scan.primary-branch", NULL},
	{NULL, NULL},
};

/* These ask for data files that we do not make. */
static const Feature write_features[] = {
	{"blob-descriptor-field", NULL},
	{"blob-view-field", NULL},
	{"blob.stored-descriptor-fields", NULL},
	{"data-file.external-paths.strategy", "none"},
	{"parquet.encryption.*", NULL},
	{"pk-*.index.columns", NULL},
	{"vector.file.format", NULL},
	{"video-frame-field", NULL},
	{NULL, NULL},
};

static const Feature metastore_features[] = {
	{"metastore.partitioned-table", "false"},
	{"metastore.tag-to-partition", NULL},
	{NULL, NULL},
};

static const Feature tag_features[] = {
	{"metastore.tag-to-partition", NULL},
	{"tag.callbacks", NULL},
	{"tag.create-success-file", "false"},
	{NULL, NULL},
};

static void
refuse_features(const TableSchema *schema, const char *action, const Feature *features)
{
	StringArray keys = option_keys(schema);

	for (; features->key != NULL; features++)
		array_each(key, keys)
			if (key_is_among(key, features->key) && option_string(schema, key, NULL) != NULL &&
				(features->harmless_value == NULL ||
				 !option_is(schema, key, features->harmless_value)))
				fail_unsupported(action, schema->origin->table, "its option \"%s\"", key);
}

void
require_listable(const TableSchema *schema)
{
	refuse_features(schema, "read", listing_features);
}

void
require_readable(const TableSchema *schema)
{
	const char *table = schema->origin->table;
	const char *type = option_string(schema, "type", "table");

	require_listable(schema);
	if (pg_strcasecmp(type, "table") != 0 && pg_strcasecmp(type, "materialized-table") != 0)
		fail_unsupported("read", table, "the table type \"%s\"", type);
	if (schema->engine == ENGINE_UNKNOWN)
		fail_unsupported("read", table, "the merge engine \"%s\"",
						 option_string(schema, "merge-engine", ""));
	if (option_is(schema, "scan.mode", "compacted-full"))
		fail_unsupported("read", table, "the scan.mode \"compacted-full\"");
	refuse_features(schema, "read", read_features);
}

void
require_committable(const TableSchema *schema)
{
	require_readable(schema);
	refuse_features(schema, "change", commit_features);
	refuse_features(schema, "change", branch_features);
	if (option_string(schema, "manifest.format", NULL) != NULL &&
		!option_is(schema, "manifest.format", "avro") &&
		!option_is(schema, "manifest.format", "orc"))
		fail_unsupported("change", schema->origin->table, "its option \"manifest.format\"");
}

/* What keeps us from writing values of the type, or NULL. */
static const char *
unwritable_part(const DataType *type)
{
	if (type->kind == TYPE_UNKNOWN)
		return psprintf("the type %s", type->name);
	if (type->kind == TYPE_ROW && type->members.count == 0)
		return "the ROW without fields";
	array_each(member, type->members)
	{
		const char *part = member.type->kind == TYPE_BLOB ? psprintf("the %s of BLOB", type->name)
														  : unwritable_part(member.type);

		if (part != NULL)
			return part;
	}
	return NULL;
}

void
require_data_writable(const TableSchema *schema)
{
	const char *table = schema->origin->table;
	int blob_count = 0;

	require_committable(schema);
	refuse_features(schema, "write", write_features);
	array_each(field, schema->fields)
	{
		const char *part = unwritable_part(&field->type);

		if (part != NULL)
			fail_unsupported("write", table, "%s in column \"%s\"", part, field->name);
		blob_count += field->type.kind == TYPE_BLOB;
	}
	if (blob_count > 0 && (!schema->data_evolution || schema_has_primary_key(schema)))
		fail_unsupported("write", table, "a BLOB column without Data Evolution");
	if (blob_count == schema->fields.count)
		fail_unsupported("write", table, "a table with only BLOB columns");
}

void
require_no_metastore(const TableSchema *schema)
{
	refuse_features(schema, "add or drop partitions of", metastore_features);
}

void
require_taggable(const TableSchema *schema)
{
	require_committable(schema);
	refuse_features(schema, "tag", tag_features);
}
