#include "table/schema_builder.h"

#include "table/catalog/snapshot.h"
#include "table/schema/options.h"

#define SCHEMA_VERSION 3

static const char reserved_names[] = "_KEY_* _LEVEL _ROW_ID _SEQUENCE_NUMBER _VALUE_KIND rowkind";

static StringArray
checked_column_names(const Table *table, const TableDefinition *definition)
{
	StringArray names = {0};

	array_each(column, definition->columns)
	{
		CHECK_FOR_INTERRUPTS();
		if (string_array_find(names, column.name) >= 0)
			ereport(ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
					errmsg("column \"%s\" specified more than once", column.name));
		if (key_is_among(column.name, reserved_names) || *string_trim(column.name) == '\0')
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("Paimon table \"%s\" cannot have a column named \"%s\"", table->name,
						   column.name),
					errdetail("A name must not be blank, or one that Paimon keeps for itself: %s.",
							  reserved_names));
		array_push(names, column.name);
	}
	return names;
}

static json_t *
key_document(const Table *table, const char *kind, StringArray key, StringArray columns)
{
	json_t *names = document_build("[]");

	for (int i = 0; i < key.count; i++)
	{
		const char *name = key.items[i];

		if (string_array_find(columns, name) < 0)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("the %s of Paimon table \"%s\" names the unknown column \"%s\"", kind,
						   table->name, name),
					match_name(columns, name) != NULL
						? errhint("Write it as \"%s\".", match_name(columns, name))
						: 0);
		if (string_array_find(key, name) != i)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("the %s of Paimon table \"%s\" names column \"%s\" twice", kind,
						   table->name, name));
		document_append(names, document_build("s", name));
	}
	return names;
}

static void
require_key_beyond_partition(const Table *table, const TableDefinition *definition)
{
	array_each(name, definition->primary_key)
		if (string_array_find(definition->partition_key, name) < 0)
			return;
	if (definition->primary_key.count > 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the primary key of Paimon table \"%s\" has only partition columns",
					   table->name),
				errdetail("Each partition could hold only one row."));
}

static json_t *
fields_document(const TableDefinition *definition)
{
	json_t *fields = document_build("[]");

	for (int id = 0; id < definition->columns.count; id++)
	{
		ColumnDefinition column = definition->columns.items[id];
		bool not_null =
			column.not_null || string_array_find(definition->primary_key, column.name) >= 0;
		const char *suffix = not_null ? " NOT NULL" : "";
		json_t *type = column.is_array ? document_build("{ss+ ss}", "type", "ARRAY", suffix,
														"element", column.type)
									   : document_build("s+", column.type, suffix);

		document_append(fields,
						document_build("{si ss sO}", "id", id, "name", column.name, "type", type));
	}
	return fields;
}

static void
apply_option(const Table *table, json_t *options, OptionChange change)
{
	if (change.value == NULL)
	{
		json_object_del(options, change.key);
		return;
	}
	check_option_value(table->name, change);
	document_set(options, change.key, document_build("s", change.value));
}

static const TableSchema *
finish_schema(const Table *table, json_t *document, int64 id)
{
	document_set(document, "id", document_build("I", (json_int_t) id));
	document_set(document, "timeMillis", document_build("I", (json_int_t) clock_now_millis()));
	return schema_from_json(document, table_schema_file(table, id));
}

const TableSchema *
schema_create(const Table *table, const TableDefinition *definition)
{
	StringArray columns = checked_column_names(table, definition);
	json_t *partition_key =
		key_document(table, "partition key", definition->partition_key, columns);
	json_t *primary_key = key_document(table, "primary key", definition->primary_key, columns);
	json_t *options = document_build("{}");
	const TableSchema *schema;

	require_key_beyond_partition(table, definition);
	array_each(change, definition->options)
		apply_option(table, options, change);
	schema =
		finish_schema(table,
					  document_build("{si si sO si sO sO sO}", "version", SCHEMA_VERSION, "id", 0,
									 "fields", fields_document(definition), "highestFieldId",
									 columns.count - 1, "partitionKeys", partition_key,
									 "primaryKeys", primary_key, "options", options),
					  0);
	check_option_mixes(schema);
	return schema;
}

static bool
repeats_value(const TableSchema *schema, OptionChange change)
{
	const char *value = stored_option(schema, change.key);

	if (change.value != NULL && option_has_key(&table_options[OPTION_TYPE], change.key))
		return pg_strcasecmp(change.value, option_verbatim(schema, OPTION_TYPE)) == 0;
	return change.value != NULL && value != NULL && strcmp(change.value, value) == 0;
}

/* It keeps the format's version, on which the defaults of some options depend. */
static json_t *
copy_document(const TableSchema *schema)
{
	return document_build("o", require_memory(json_deep_copy(schema->document)));
}

const TableSchema *
schema_with_options(const Table *table, const TableSchema *before, OptionChangeArray changes,
					bool has_snapshots)
{
	json_t *document = copy_document(before);
	json_t *options = json_object_get(document, "options");
	StringArray changed = {0};
	const TableSchema *after;

	refuse(refusal_by_options(before, OP_SET_OPTIONS));
	array_each(change, changes)
	{
		if (repeats_value(before, change))
			continue;
		check_option_request(before, change, has_snapshots);
		apply_option(table, options, change);
		if (change.value != NULL || stored_option(before, change.key) != NULL)
			array_push(changed, change.key);
	}
	if (changed.count == 0)
		return before;

	after = finish_schema(table, document, before->id + 1);
	array_each(key, changed)
		check_option_change(before, after, key, has_snapshots);
	check_option_mixes(after);
	return after;
}

const TableSchema *
schema_with_flag(const Table *table, const TableSchema *before, TableOptionId id)
{
	json_t *document = copy_document(before);

	apply_option(table, json_object_get(document, "options"),
				 (OptionChange){option_key(before, id), "true"});
	return finish_schema(table, document, before->id + 1);
}

void
require_still_empty(const Table *table)
{
	if (snapshot_latest(table) != NULL)
		ereport(
			ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg(
				"could not commit to Paimon table \"%s\": it got its first snapshot after this transaction read it",
				table->name),
			errdetail("Some options cannot be changed once a table has a snapshot."),
			errhint("Run the transaction again."));
}
