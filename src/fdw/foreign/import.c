#include "fdw/foreign/import.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/heap.h"
#include "utils/builtins.h"
#include "utils/resowner.h"

#include "fdw/common/compat.h"
#include "fdw/datum/types.h"
#include "fdw/foreign/binding.h"
#include "fdw/foreign/options.h"
#include "fdw/foreign/server.h"
#include "table/schema/features.h"

typedef struct Importer
{
	Catalog catalog;
	const char *server;
	const char *database;
} Importer;

static void
require_short_name(const char *kind, const char *name, const char *table)
{
	if (strlen(name) >= NAMEDATALEN)
		ereport(
			ERROR, errcode(ERRCODE_NAME_TOO_LONG),
			errmsg("%s name \"%s\" of Paimon table \"%s\" is longer than %d bytes", kind, name,
				   table, NAMEDATALEN - 1),
			errhint(
				"Create a foreign table for it with the options \"table\" and \"column_name\"."));
}

const char *
imported_name(const Field *field, const TableSchema *schema)
{
	const char *name = field->name;

	/* PostgreSQL keeps names such as xmin and xmax for itself. */
	if (SystemAttributeByName(name) != NULL)
		do
			name = psprintf("%s_", name);
		while (schema_field_by_name(schema, name) != NULL);
	require_short_name("column", name, schema->origin->table);
	return name;
}

bool
imported_not_null(const Field *field)
{
	return !field->type.nullable && field->position >= 0;
}

char *
column_definition(const Field *field, const TableSchema *schema)
{
	return psprintf("%s %s OPTIONS (field_id '%d', field_name %s)%s",
					quote_identifier(imported_name(field, schema)),
					sql_type_name(sql_type_of(&field->type)), field->id,
					quote_literal_cstr(field->name), imported_not_null(field) ? " NOT NULL" : "");
}

/* CREATE FOREIGN TABLE would find these too, but too late to skip the table. */
static void
require_definable(FieldArray fields, const char *table)
{
	StringArray names = {0};

	if (fields.count > MaxHeapAttributeNumber)
		ereport(
			ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
			errmsg("Paimon table \"%s\" has more than %d columns", table, MaxHeapAttributeNumber),
			errhint("Create a foreign table with the columns that you need."));
	array_each(field, fields)
	{
		if (*field->name == '\0' || string_array_find(names, field->name) >= 0)
			ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_DEFINITION),
					errmsg("column name \"%s\" of Paimon table \"%s\" is empty or repeated",
						   field->name, table),
					errhint("Create a foreign table for it with the column option \"field_id\"."));
		array_push(names, field->name);
	}
}

char *
foreign_table_definition(const ImportedTable *table, const TableSchema *schema)
{
	FieldArray fields = system_table_fields(table->system_table, schema);
	StringInfo sql = makeStringInfo();

	require_system_table(table->system_table, schema);
	require_definable(fields, schema->origin->table);
	appendStringInfo(sql, "CREATE FOREIGN TABLE %s (", table->local_name);
	for (int i = 0; i < fields.count; i++)
		appendStringInfo(sql, "%s\n  %s", i > 0 ? "," : "",
						 column_definition(fields.items[i], schema));
	appendStringInfo(
		sql, "\n) SERVER %s OPTIONS (database %s, \"table\" %s", quote_identifier(table->server),
		quote_literal_cstr(table->database),
		quote_literal_cstr(psprintf("%s%s", table->name, table->system_table->suffix)));
	if (table->branch != NULL)
		appendStringInfo(sql, ", branch %s", quote_literal_cstr(table->branch));
	appendStringInfoChar(sql, ')');
	return sql->data;
}

/* PostgreSQL drops the statements whose names are not in LIMIT TO, so that spelling is kept. */
static char *
import_table(const Importer *importer, const char *listed_name, Table *table, int64 schema_id)
{
	TableName name = table_name_parse(listed_name);
	ImportedTable imported = {.local_name = quote_identifier(listed_name),
							  .server = importer->server,
							  .database = importer->database,
							  .name = table->own_name,
							  .branch = name.branch,
							  .system_table = name.system_table};

	require_short_name("table", listed_name, table->name);
	return foreign_table_definition(&imported, table_schema(table, schema_id));
}

/* It is imported even if its options are refused, so that paimon.set_options() can mend them. */
static char *
import_named_table(const Importer *importer, const char *listed_name)
{
	TableName name = table_name_parse(listed_name);
	Table *table = table_find(&importer->catalog, importer->database, name.table, name.branch);

	return import_table(importer, listed_name, table, table_latest_schema_id(table));
}

/* Returns NULL if what the catalog listed is no table. */
static char *
import_readable_table(const Importer *importer, const char *name)
{
	Table *table =
		importer->catalog.methods->load_table(&importer->catalog, importer->database, name);
	int64 schema_id = table != NULL ? table_latest_schema_id(table) : NO_ID;

	if (schema_id == NO_ID)
		return NULL;
	if (strchr(name, '$') != NULL)
		fail_unsupported("read", table->name, "a \"$\" in the name of a table");
	require_readable(table_schema(table, schema_id));
	return import_table(importer, name, table, schema_id);
}

/* Any other error would hit the next table too, or must end the statement anyway. */
static bool
is_about_the_table(const ErrorData *error)
{
	int category = ERRCODE_TO_CATEGORY(error->sqlerrcode);

	return category != ERRCODE_OPERATOR_INTERVENTION && category != ERRCODE_CONNECTION_EXCEPTION &&
		   category != ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION &&
		   category != ERRCODE_INSUFFICIENT_RESOURCES && category != ERRCODE_TRANSACTION_ROLLBACK &&
		   error->sqlerrcode != ERRCODE_INTERNAL_ERROR;
}

/* Returns NULL if the table is skipped. */
static char *
import_or_warn(const Importer *importer, const char *name)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext context = context_create("Paimon import");
	ResourceOwner owner = CurrentResourceOwner;
	char *volatile definition = NULL;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		const char *text = import_readable_table(importer, name);

		definition = text != NULL ? MemoryContextStrdup(caller, text) : NULL;
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;

	if (error != NULL && !is_about_the_table(error))
		ReThrowError(error);
	if (error != NULL)
		ereport(WARNING, errcode(error->sqlerrcode),
				errmsg("skipping \"%s\": %s", name, error->message),
				error->detail != NULL ? errdetail_internal("%s", error->detail) : 0,
				error->hint != NULL ? errhint("%s", error->hint) : 0);
	return definition;
}

static StringArray
listed_names(const ImportForeignSchemaStmt *statement)
{
	StringArray listed = {0};
	ListCell *cell;

	foreach(cell, statement->table_list)
		if (string_array_find(listed, lfirst_node(RangeVar, cell)->relname) < 0)
			array_push(listed, lfirst_node(RangeVar, cell)->relname);
	return listed;
}

static StringArray
entries_except(const Importer *importer, StringArray listed)
{
	StringArray all =
		importer->catalog.methods->list_tables(&importer->catalog, importer->database);
	StringArray excluded = {0};
	StringArray chosen = {0};

	array_each(name, listed)
		if (match_name(all, name) != NULL)
			array_push(excluded, match_name(all, name));
	array_each(name, all)
		if (string_array_find(excluded, name) < 0)
			array_push(chosen, name);
	return chosen;
}

static void
fail_no_database(const Catalog *catalog, const char *name)
{
	StringArray databases = catalog->methods->list_databases(catalog);
	StringInfo list = makeStringInfo();

	array_each(database, databases)
		appendStringInfo(list, "%s%s", list->len > 0 ? ", " : "", database);
	ereport(ERROR, errcode(ERRCODE_FDW_SCHEMA_NOT_FOUND),
			errmsg("Paimon database \"%s\" does not exist", name),
			list->len > 0 ? errhint("The warehouse has: %s.", list->data)
						  : errhint("%s", catalog->methods->no_database_hint));
}

static List *
paimonImportForeignSchema(ImportForeignSchemaStmt *statement, Oid server_id)
{
	const ForeignServer *server = GetForeignServer(server_id);
	Importer importer = {server_catalog(server, InvalidOid), server->servername};
	bool is_limited = statement->list_type == FDW_IMPORT_SCHEMA_LIMIT_TO;
	StringArray names = listed_names(statement);
	List *definitions = NIL;

	if (statement->options != NIL)
		ereport(
			ERROR, errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
			errmsg("invalid option \"%s\"", linitial_node(DefElem, statement->options)->defname),
			errhint("IMPORT FOREIGN SCHEMA has no options."));
	importer.database = catalog_find_database(&importer.catalog, statement->remote_schema);
	if (importer.database == NULL)
		fail_no_database(&importer.catalog, statement->remote_schema);
	if (!is_limited)
		names = entries_except(&importer, names);

	array_each(name, names)
	{
		char *definition =
			is_limited ? import_named_table(&importer, name) : import_or_warn(&importer, name);

		CHECK_FOR_INTERRUPTS();
		if (definition != NULL)
			definitions = lappend(definitions, definition);
	}
	return definitions;
}

void
add_import_callbacks(FdwRoutine *routine)
{
	routine->ImportForeignSchema = paimonImportForeignSchema;
}
