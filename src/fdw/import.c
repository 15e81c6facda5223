/* IMPORT FOREIGN SCHEMA. */
#include "fdw/import.h"

#include "catalog/heap.h"
#include "utils/builtins.h"

#include "fdw/binding.h"
#include "fdw/module.h"
#include "fdw/options.h"
#include "fdw/types.h"

static void
require_short_name(const char *kind, const char *name, const char *table)
{
	if (strlen(name) >= NAMEDATALEN)
		ereport(
			ERROR, errcode(ERRCODE_NAME_TOO_LONG),
			errmsg("%s name \"%s\" of Paimon table \"%s\" is longer than %d bytes", kind, name,
				   table, NAMEDATALEN - 1),
			errhint(
				"Leave the table out with EXCEPT, and create a foreign table for it with the options \"table\" and \"column_name\"."));
}

static void
append_column(StringInfo sql, const Field *field, const TableSchema *schema, bool is_first)
{
	/* PostgreSQL keeps names such as xmin and xmax for itself. */
	bool is_reserved = SystemAttributeByName(field->name) != NULL;
	const char *name = is_reserved ? psprintf("%s_", field->name) : field->name;

	require_short_name("column", name, schema->origin->table);
	appendStringInfo(sql, "%s\n  %s %s OPTIONS (field_id '%d')%s", is_first ? "" : ",",
					 quote_identifier(name), sql_type_name(sql_type_of(&field->type)), field->id,
					 field->type.nullable || field->position < 0 ? "" : " NOT NULL");
}

char *
foreign_table_definition(const ImportedTable *table, const TableSchema *schema)
{
	StringInfo sql = makeStringInfo();

	appendStringInfo(sql, "CREATE FOREIGN TABLE %s (", table->local_name);
	array_each(field, schema->fields)
		append_column(sql, field, schema, field->position == 0);
	if (table->row_tracking)
	{
		require_row_tracking(schema);
		append_column(sql, &row_id_field, schema, false);
		append_column(sql, &sequence_number_field, schema, false);
	}
	appendStringInfo(sql, "\n) SERVER %s OPTIONS (database %s, \"table\" %s)",
					 quote_identifier(table->server), quote_literal_cstr(table->database),
					 quote_literal_cstr(psprintf("%s%s", table->name,
												 table->row_tracking ? "$row_tracking" : "")));
	return sql->data;
}

/* PostgreSQL drops the statements whose names are not in LIMIT TO, so that spelling is kept. */
static char *
import_table(const Catalog *catalog, const char *server, const char *database,
			 const char *listed_name)
{
	ImportedTable imported = {quote_identifier(listed_name), server, database};
	Table *table = table_find(catalog, database,
							  split_system_table(listed_name, &imported.row_tracking), NULL);

	require_short_name("table", listed_name, table->name);
	imported.name = last_dir_separator(table->root) + 1;
	return foreign_table_definition(&imported, table_schema(table, table_latest_schema_id(table)));
}

static StringArray
tables_to_import(const Catalog *catalog, const char *database,
				 const ImportForeignSchemaStmt *statement)
{
	StringArray listed = {0};
	StringArray excluded = {0};
	StringArray chosen = {0};
	StringArray all;
	ListCell *cell;

	foreach(cell, statement->table_list)
		if (string_array_find(listed, lfirst_node(RangeVar, cell)->relname) < 0)
			array_push(listed, lfirst_node(RangeVar, cell)->relname);
	if (statement->list_type == FDW_IMPORT_SCHEMA_LIMIT_TO)
		return listed;

	all = catalog_list_tables(catalog, database);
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
	StringArray databases = catalog_list_databases(catalog);
	StringInfo list = makeStringInfo();

	array_each(database, databases)
		appendStringInfo(list, "%s%s", list->len > 0 ? ", " : "", database);
	ereport(
		ERROR, errcode(ERRCODE_FDW_SCHEMA_NOT_FOUND),
		errmsg("Paimon database \"%s\" does not exist", name),
		list->len > 0
			? errhint("The warehouse has: %s.", list->data)
			: errhint(
				  "The server's option \"warehouse\" must name the folder that holds the <database>.db folders."));
}

static List *
paimonImportForeignSchema(ImportForeignSchemaStmt *statement, Oid server_id)
{
	const ForeignServer *server = GetForeignServer(server_id);
	Catalog catalog = server_catalog(server);
	const char *database = catalog_find_database(&catalog, statement->remote_schema);
	List *definitions = NIL;
	StringArray names;

	if (statement->options != NIL)
		ereport(
			ERROR, errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
			errmsg("invalid option \"%s\"", linitial_node(DefElem, statement->options)->defname),
			errhint("IMPORT FOREIGN SCHEMA has no options."));
	if (database == NULL)
		fail_no_database(&catalog, statement->remote_schema);
	names = tables_to_import(&catalog, database, statement);
	array_each(name, names)
	{
		CHECK_FOR_INTERRUPTS();
		definitions =
			lappend(definitions, import_table(&catalog, server->servername, database, name));
	}
	return definitions;
}

void
add_import_callbacks(FdwRoutine *routine)
{
	routine->ImportForeignSchema = paimonImportForeignSchema;
}
