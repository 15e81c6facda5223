/* What the argument "table" of the procedures in paimon_sys stands for. */
#include "fdw/common/sql_function.h"

#include "access/heapam.h"
#include "access/reloptions.h"
#include "catalog/namespace.h"
#include "catalog/pg_foreign_table.h"
#include "catalog/pg_namespace.h"
#include "commands/dbcommands.h"
#include "parser/scansup.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "fdw/foreign/binding.h"
#include "fdw/foreign/options.h"
#include "fdw/foreign/server.h"

SQL_FUNCTION(paimon_table_named);

#define MAX_LISTED_CANDIDATES 10

static bool
may_use_schema_of(Oid relation)
{
	Oid schema = get_rel_namespace(relation);

	return OidIsValid(schema) && !isOtherTempNamespace(schema) &&
		   object_aclcheck(NamespaceRelationId, schema, GetUserId(), ACL_USAGE) == ACLCHECK_OK;
}

/* As a cast to regclass of a qualified name, but InvalidOid where that would find none. */
static Oid
find_qualified_relation(const char *name)
{
	List *parts;
	Oid schema;

	if (!SplitIdentifierString(pstrdup(name), '.', &parts))
		return InvalidOid;
	if (list_length(parts) == 3 && strcmp(linitial(parts), get_database_name(MyDatabaseId)) == 0)
		parts = list_delete_first(parts);
	if (list_length(parts) != 2)
		return InvalidOid;
	schema = LookupNamespaceNoError(linitial(parts));
	return OidIsValid(schema) ? get_relname_relid(lsecond(parts), schema) : InvalidOid;
}

static bool
is_unqualified(const char *name)
{
	List *parts;

	return strchr(name, '.') == NULL ||
		   (SplitIdentifierString(pstrdup(name), '.', &parts) && list_length(parts) == 1);
}

/* Without Flink's backticks, and without the spaces around each part. */
static const char *
plain_spelling(const char *name)
{
	StringInfo plain = makeStringInfo();
	int end = 0; /* of the text, less trailing spaces */
	bool is_quoted = false;
	bool starts_part = true;

	for (const char *at = name; *at != '\0'; at++)
	{
		bool is_dot = !is_quoted && *at == '.';
		bool is_space = !is_quoted && scanner_isspace(*at);

		if (*at == '`' && is_quoted && at[1] == '`')
			at++;
		else if (*at == '`')
		{
			is_quoted = !is_quoted;
			continue;
		}
		if (is_space && starts_part)
			continue;
		if (is_dot)
			plain->len = end;
		appendStringInfoChar(plain, *at);
		starts_part = is_dot;
		if (!is_space)
			end = plain->len;
	}
	return pnstrdup(plain->data, end);
}

/* From the catalog's own row, since another transaction may be dropping the table. */
static ForeignTable
foreign_table_of(HeapTuple tuple, Relation catalog)
{
	const FormData_pg_foreign_table *form = (Form_pg_foreign_table) GETSTRUCT(tuple);
	bool is_null;
	Datum options =
		heap_getattr(tuple, Anum_pg_foreign_table_ftoptions, RelationGetDescr(catalog), &is_null);

	return (ForeignTable){form->ftrelid, form->ftserver,
						  is_null ? NIL : untransformRelOptions(options)};
}

/*
 * The foreign tables that show this Paimon table's latest rows. The server stands for the catalog.
 */
static List *
find_foreign_tables(const char *wanted, int (*compare)(const char *, const char *))
{
	Relation catalog = table_open(ForeignTableRelationId, AccessShareLock);
	TableScanDesc scan = table_beginscan_catalog(catalog, 0, NULL);
	List *found = NIL;
	HeapTuple tuple;

	while ((tuple = heap_getnext(scan, ForwardScanDirection)) != NULL)
	{
		ForeignTable table = foreign_table_of(tuple, catalog);
		const ForeignServer *server = GetForeignServerExtended(table.serverid, FSV_MISSING_OK);
		const char *name = paimon_name_of(&table);

		if (server != NULL && name != NULL &&
			(compare(wanted, name) == 0 ||
			 compare(wanted, psprintf("%s.%s", server->servername, name)) == 0) &&
			server_is_paimon(server) && fdw_travel_option(table.options) == NULL)
			found = lappend_oid(found, table.relid);
	}
	table_endscan(scan);
	table_close(catalog, AccessShareLock);
	return found;
}

static void
fail_ambiguous(const char *name, List *candidates)
{
	StringArray names = {0};
	StringInfo listed = makeStringInfo();
	ListCell *cell;

	foreach(cell, candidates)
		array_push(names, quote_qualified_identifier(
							  get_namespace_name(get_rel_namespace(lfirst_oid(cell))),
							  get_rel_name(lfirst_oid(cell))));
	string_array_sort(names);
	for (int i = 0; i < Min(names.count, MAX_LISTED_CANDIDATES); i++)
		appendStringInfo(listed, "%s%s", i > 0 ? ", " : "", names.items[i]);
	if (names.count > MAX_LISTED_CANDIDATES)
		appendStringInfo(listed, " and %d more", names.count - MAX_LISTED_CANDIDATES);
	ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_ALIAS),
			errmsg("more than one foreign table stands for Paimon table \"%s\"", name),
			errdetail("They are: %s.", listed->data), errhint("Pass one of those names."));
}

/*
 * The one on which the caller has the rights. Failing that, one whose lack of rights the function
 * will report; or InvalidOid.
 */
static Oid
find_by_paimon_name(const char *name, bool needs_ownership)
{
	List *found = find_foreign_tables(name, strcmp);
	List *usable = NIL;
	Oid visible = InvalidOid;
	ListCell *cell;

	if (found == NIL)
		found = find_foreign_tables(name, pg_strcasecmp);
	foreach(cell, found)
	{
		Oid relation = lfirst_oid(cell);

		if (!may_use_schema_of(relation))
			continue;
		visible = relation;
		if (needs_ownership ? object_ownercheck(RelationRelationId, relation, GetUserId())
							: pg_class_aclcheck(relation, GetUserId(), ACL_DELETE) == ACLCHECK_OK)
			usable = lappend_oid(usable, relation);
	}
	if (list_length(usable) > 1)
		fail_ambiguous(name, usable);
	return usable != NIL ? linitial_oid(usable) : visible;
}

/* PostgreSQL's name of one of our foreign tables comes first, and then Paimon's database.table. */
Datum
paimon_table_named(PG_FUNCTION_ARGS)
{
	const char *name = text_to_cstring(PG_GETARG_TEXT_PP(0));
	Oid own;
	Oid other;

	if (is_unqualified(name))
		return DirectFunctionCall1(regclassin, CStringGetDatum(name));
	own = find_qualified_relation(name);
	if (relation_is_paimon(own) && may_use_schema_of(own))
		PG_RETURN_OID(own);
	other = find_by_paimon_name(plain_spelling(name), PG_GETARG_BOOL(1));
	if (OidIsValid(other))
		PG_RETURN_OID(other);
	if (!OidIsValid(own))
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_TABLE), errmsg("relation \"%s\" does not exist", name),
			errdetail("Nor does a foreign table stand for a Paimon table of that name."),
			errhint(
				"Give schema.table of a foreign table, or database.table of a Paimon table that has been imported."));
	return DirectFunctionCall1(regclassin, CStringGetDatum(name));
}
