#include "table/manifest/file_columns.h"

const char *
blob_reference_option(const TableSchema *schema, const Field *field)
{
	if (option_names_field(schema, OPTION_BLOB_DESCRIPTOR_FIELD, field))
		return option_key(schema, OPTION_BLOB_DESCRIPTOR_FIELD);
	if (option_names_field(schema, OPTION_BLOB_VIEW_FIELD, field))
		return option_key(schema, OPTION_BLOB_VIEW_FIELD);
	return NULL;
}

/*
 * Does a file that lists no columns hold this one? It does, unless
 * data-evolution.write-cols-optimization.enabled leaves out the BLOB and VECTOR columns that have
 * files of their own.
 */
static bool
is_implied(const TableSchema *schema, const Field *field)
{
	const DataType *type = &field->type;
	bool is_vector_type = type->kind == TYPE_ARRAY && string_starts_with(type->name, "VECTOR");
	bool has_blobs =
		type->kind == TYPE_BLOB || ((type->kind == TYPE_ARRAY || type->kind == TYPE_MAP) &&
									array_last(type->members).type->kind == TYPE_BLOB);

	if (!schema->data_evolution || !(is_vector_type || has_blobs) ||
		!option_boolean(schema, OPTION_DATA_EVOLUTION_WRITE_COLS_OPTIMIZATION_ENABLED))
		return true;
	return is_vector_type ? option_verbatim(schema, OPTION_VECTOR_FILE_FORMAT) == NULL
						  : blob_reference_option(schema, field) != NULL;
}

const Field *
file_field(Table *table, const ManifestEntry *entry, int field_id)
{
	const TableSchema *schema = table_schema(table, entry->file.schema_id);
	const Field *field = schema_field_by_id(schema, field_id);
	StringArray written = entry->file.write_columns;

	if (field == NULL)
		return NULL;
	if (written.items != NULL)
		return string_array_find(written, field->name) >= 0 ? field : NULL;
	return is_implied(schema, field) ? field : NULL;
}

FieldArray
file_unlisted_fields(Table *table, const ManifestEntry *entry)
{
	const TableSchema *schema = table_schema(table, entry->file.schema_id);
	FieldArray fields = {0};

	if (!schema->data_evolution ||
		!option_boolean(schema, OPTION_DATA_EVOLUTION_WRITE_COLS_OPTIMIZATION_ENABLED))
		return schema->fields;
	array_each(field, schema->fields)
		if (is_implied(schema, field))
			array_push(fields, field);
	return fields;
}

int
file_positional_levels(const TableSchema *schema, const ManifestEntry *entry)
{
	int64 levels;

	/* Only an adopted file can have the wrong names, and these are signs that Paimon wrote it. */
	if (!string_ends_with(entry->file.name, ".orc") || schema_has_primary_key(schema) ||
		entry->file.write_columns.items != NULL || entry->file.source == SOURCE_COMPACT ||
		!option_boolean(schema, OPTION_ORC_FORCE_POSITIONAL_EVOLUTION))
		return 0;
	levels = option_integer(schema, OPTION_ORC_FORCE_POSITIONAL_EVOLUTION_LEVEL);
	return (int) Min(Max(levels, 0), PG_INT32_MAX);
}
