#include "table/catalog/creation.h"

#define SYSTEM_DATABASE "sys"

struct Creation
{
	const char *name;
	bool may_be_visible;
	const CatalogMethods *methods;
	const void *undo; /* from their prepare_undo() */
};

static void fail_taken(const Table *table) pg_attribute_noreturn();

static void
fail_taken(const Table *table)
{
	ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
			errmsg("Paimon table \"%s\" already exists", table->name),
			table_lies_in_warehouse(table) ? errdetail("Its folder is \"%s\".", table->root) : 0,
			errhint("Use IMPORT FOREIGN SCHEMA to get a foreign table for it."));
}

/* "$" starts the name of a system table, and Java's paths take what precedes ":" for a scheme. */
static void
require_usable_name(const char *kind, const char *name, const char *forbidden)
{
	if (strpbrk(name, forbidden) != NULL || strcmp(name, string_trim(name)) != 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid Paimon %s name \"%s\"", kind, name),
				errdetail("It must not start or end with a space, or contain any of \"%s\".",
						  forbidden));
}

static Table *
locate(const Catalog *catalog, const char *database, const char *name)
{
	require_plain_name("table", name);
	return catalog->methods->locate_table(catalog, database, name);
}

Table *
table_locate_new(const Catalog *catalog, const char *database, const char *name)
{
	Table *table = locate(catalog, database, name);
	StringArray neighbours;

	require_usable_name("database", database, ":");
	require_usable_name("table", name, "$:");
	if (strcmp(database, SYSTEM_DATABASE) == 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot create a table in Paimon's system database \"%s\"", database));

	/*
	 * A name that differs only in letter case counts as taken. A foreign table that has found the
	 * old table in another case could otherwise start to read the new one.
	 */
	neighbours = catalog->methods->list_tables(catalog, database);
	array_each(neighbour, neighbours)
	{
		const Table *twin =
			pg_strcasecmp(neighbour, name) == 0 ? locate(catalog, database, neighbour) : NULL;

		if (twin != NULL &&
			(catalog->methods->is_in_use == NULL || catalog->methods->is_in_use(twin)))
			fail_taken(twin);
	}
	return table;
}

Creation *
creation_prepare(const Table *table, const TableSchema *schema)
{
	Creation *creation = palloc0(sizeof(Creation));

	creation->name = pstrdup(table->name);
	creation->methods = table->catalog.methods;
	if (creation->methods->prepare_undo != NULL)
		creation->undo = creation->methods->prepare_undo(table, schema);
	return creation;
}

void
creation_publish(Creation *creation, const Table *table, const TableSchema *schema)
{
	if (!table->catalog.methods->publish_schema(table, schema, &creation->may_be_visible))
		fail_taken(table);
}

void
creation_undo(const Creation *creation)
{
	if (creation->methods->undo_creation != NULL)
		creation->methods->undo_creation(creation->undo, creation->may_be_visible);
	else if (creation->may_be_visible)
		ereport(WARNING,
				errmsg("the creation of Paimon table \"%s\" in a %s is not rolled back",
					   creation->name, creation->methods->title),
				errhint("Use IMPORT FOREIGN SCHEMA to get a foreign table for it."));
}

const char *
creation_table_name(const Creation *creation)
{
	return creation->name;
}
