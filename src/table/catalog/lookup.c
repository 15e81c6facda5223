#include "table/catalog/lookup.h"

const char *
catalog_find_database(const Catalog *catalog, const char *database)
{
	require_plain_name("database", database);
	if (catalog->methods->has_database(catalog, database))
		return database;
	return match_name(catalog->methods->list_databases(catalog), database);
}

static Table *
load_in_any_case(const Catalog *catalog, const char *database, const char *name)
{
	const CatalogMethods *methods = catalog->methods;
	const char *found_database = catalog_find_database(catalog, database);
	const char *found = found_database != NULL
							? match_name(methods->list_tables(catalog, found_database), name)
							: NULL;
	Table *table = found != NULL ? methods->load_table(catalog, found_database, found) : NULL;

	if (table == NULL)
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
			errmsg("Paimon table \"%s.%s\" does not exist", database, name),
			errdetail_internal("%s", methods->explain_absence(catalog, database, name)),
			errhint(
				"Check the foreign table's options \"database\" and \"table\", and the server's \"warehouse\"."));
	return table;
}

Table *
table_find(const Catalog *catalog, const char *database, const char *name, const char *branch)
{
	Table *table;

	require_plain_name("table", name);
	require_plain_name("database", database);
	table = catalog->methods->load_table(catalog, database, name);
	if (table == NULL)
		table = load_in_any_case(catalog, database, name);
	if (branch == NULL)
		return table;

	table = table_on_branch(table, branch);
	if (table_latest_schema_id(table) == NO_ID)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("Paimon table \"%s\" has no branch \"%s\"", table->name, branch),
				errhint("Check the foreign table's option \"branch\"."));
	return table;
}
