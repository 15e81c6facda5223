#include "read/column/stored_column.h"

#include "format/stored_names.h"
#include "read/column/derived_column.h"
#include "table/manifest/file_stats.h"
#include "table/manifest/paths.h"

/*
 * The columns in the order of a Hive table, whose partition columns come last and are in no file.
 */
static StringArray
expected_names(const TableSchema *schema)
{
	StringArray names = {0};

	array_each(field, schema->fields)
		if (fields_find(schema->partition_keys, field->id) < 0)
			array_push(names, field->name);
	array_each(field, schema->partition_keys)
		array_push(names, field->name);
	return names;
}

/*
 * Are the file's columns matched by position? Even where the options allow that, a file whose names
 * are the schema's, in its order, is one of Paimon's own and goes by name.
 */
static bool
goes_by_position(const TableView *view, const ManifestEntry *entry, FileReader *file)
{
	FieldArray fields;
	StringArray names;

	if (file_positional_levels(view->schema, entry) == 0)
		return false;
	fields = file_unlisted_fields(view->table, entry);
	names = file->column_names(file);
	for (int i = 0; i < fields.count; i++)
		if (i >= names.count || strcmp(names.items[i], fields.items[i]->name) != 0)
			return true;
	return false;
}

/*
 * Returns NULL if the file cannot be an adopted one: only append tables adopt files, and only files
 * of whole rows. An adopted file may be older than a column of its Hive table. That column is read
 * as NULL, unless the manifest's statistics show that the file once had values for it.
 */
static ColumnReader *
open_adopted_column(const TableView *view, const ManifestEntry *entry, FileReader *file,
					const Field *stored, bool by_position)
{
	const TableSchema *schema = table_schema(view->table, entry->file.schema_id);
	StringArray names, expected;
	ColumnStats stats;
	int index;

	if (schema_has_primary_key(schema) || entry->file.write_columns.items != NULL ||
		stored->position < 0)
		return NULL;
	names = file->column_names(file);
	expected = expected_names(schema);
	index = by_position ? string_array_find(expected, stored->name)
						: stored_name_find(names, expected, stored->name,
										   data_file_origin(view->table, view->schema, entry));
	if (index >= 0 && index < names.count)
		return file->open_column(file, names.items[index], &stored->type);
	stats = file_stored_stats(view->table, entry, stored);
	if (!stored->type.nullable || schema->data_evolution || entry->file.source == SOURCE_COMPACT ||
		(!by_position && stats.null_count != UNKNOWN_COUNT && !stats.all_null))
		return NULL;
	return constant_column(stored->type.layout, NULL_VALUE);
}

ColumnReader *
stored_column_open(const TableView *view, const ManifestEntry *entry, FileReader *file,
				   const Field *stored)
{
	bool by_position = goes_by_position(view, entry, file);
	ColumnReader *column =
		by_position ? NULL : file->open_column(file, stored->name, &stored->type);

	if (column == NULL)
		column = open_adopted_column(view, entry, file, stored, by_position);
	if (column == NULL)
		fail_damaged(data_file_origin(view->table, view->schema, entry), "it lacks column \"%s\"",
					 stored->name);
	return column;
}
