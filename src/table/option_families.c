/* The options whose rules we do not know, or under which we would refuse the table. */
#include "table/option_checks.h"
#include "table/options.h"

typedef struct OptionFamily
{
	const char *keys;
	const char *harmless_values;
	const char *entangled_keys; /* those that Java's rules for the family also look at */
} OptionFamily;

static const OptionFamily families[] = {
	{"auto-create data-evolution.nested-field.enabled postpone.merge-on-read primary-key.nullable "
	 "query-auth.enabled",
	 "false", "data-evolution.enabled"},
	{"blob-field blob-descriptor-field blob.stored-descriptor-fields blob-view-field vector-field "
	 "vector.file.format video-frame-field",
	 NULL, "data-evolution.enabled"},
	{"branch", "main", NULL},
	{"chain-table.enabled", "false",
	 "bucket changelog-producer deletion-vectors.enabled merge-engine partition.* sequence.field"},
	{"commit.callbacks tag.callbacks data-file.external-paths file-index.* parquet.encryption.* "
	 "partition path primary-key scan.bucket scan.fallback-branch scan.primary-branch variant.*",
	 NULL, NULL},
	{"data-file.external-paths.strategy", "none", NULL},
	{"fields.*.map.storage-layout", NULL, "bucket file.compression* changelog-file.compression"},
	{"file.format changelog-file.format", "parquet orc avro", NULL},
	{"file.format.per.level", NULL, NULL},
	{"incremental-between* incremental-to-auto-tag log.scan* scan.*-millis scan.snapshot-id "
	 "scan.tag-name scan.timestamp scan.version scan.watermark",
	 NULL, "scan.mode"},
	{"manifest.format", "avro", NULL},
	{"metadata.iceberg-compatible", "false", NULL},
	{"metadata.iceberg.storage", "disabled", "metadata.iceberg.*"},
	{"pk-*.index.columns", NULL, "bucket deletion-vectors.* fields.* merge-engine"},
	{"pk-clustering-override", "false",
	 "changelog-producer clustering.columns deletion-vectors.enabled merge-engine record-level.* "
	 "sequence.field"},
	{"scan.mode", "default full latest latest-delta latest-full",
	 "incremental-* scan.*-millis scan.snapshot-id scan.tag-name scan.timestamp scan.watermark"},
	{"type", "table", NULL},
};

static bool
belongs_to(const OptionFamily *family, const char *key, const char *value)
{
	return value != NULL && key_is_among(key, family->keys) &&
		   !value_is_among(value, family->harmless_values);
}

void
refuse_unchecked_option(const char *table, OptionChange change)
{
	for (size_t i = 0; i < lengthof(families); i++)
		if (belongs_to(&families[i], change.key, change.value))
			fail_unsupported("define", table, "setting its option \"%s\"%s", change.key,
							 families[i].harmless_values != NULL
								 ? psprintf(" to anything but (%s)", families[i].harmless_values)
								 : "");
}

/* As entangled_keys, for a column of a type that we cannot create. */
static const char *
keys_entangled_with(const TableSchema *schema, const DataType *type)
{
	bool has_blobs = type->kind == TYPE_BLOB ||
					 (type->kind == TYPE_ARRAY && type->members.items[0].type->kind == TYPE_BLOB);

	if (has_blobs && schema_has_primary_key(schema))
		return "bucket-key changelog-producer fields.* ignore-delete merge-engine sequence.field";
	if (has_blobs)
		return "data-evolution.enabled";
	if (!type_is_scalar(type) || (type->kind >= TYPE_TIME && type->precision > type->scale) ||
		(type_is_timestamp(type) && type->layout == LAYOUT_WIDE))
		return "changelog-file.format file.format";
	return NULL;
}

void
refuse_entangled_option(const TableSchema *after, const char *key)
{
	const char *table = after->origin->table;
	StringArray others = option_keys(after);

	for (size_t i = 0; i < lengthof(families); i++)
	{
		if (!key_is_among(key, families[i].entangled_keys))
			continue;
		array_each(other, others)
			if (belongs_to(&families[i], other, option_verbatim(after, other)))
				fail_unsupported("alter", table, "changing its option \"%s\" beside \"%s\"", key,
								 other);
	}
	array_each(field, after->fields)
		if (key_is_among(key, keys_entangled_with(after, &field->type)))
			fail_unsupported("alter", table,
							 "changing its option \"%s\" beside column \"%s\" of type %s", key,
							 field->name, field->type.name);
}
