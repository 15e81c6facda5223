/* paimon.create_table(). */
#include "fdw/functions/call.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "executor/spi.h"
#include "nodes/makefuncs.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "fdw/foreign/import.h"
#include "fdw/foreign/options.h"
#include "fdw/foreign/server.h"
#include "fdw/functions/column_list.h"
#include "fdw/functions/options_argument.h"
#include "fdw/xact/new_tables.h"
#include "table/catalog/creation.h"

SQL_FUNCTION(paimon_create_table);

static const ForeignServer *
usable_server(const char *name)
{
	const ForeignServer *server = GetForeignServerByName(name, false);

	aclcheck_error(
		object_aclcheck(ForeignServerRelationId, server->serverid, GetUserId(), ACL_USAGE),
		OBJECT_FOREIGN_SERVER, name);
	if (!server_is_paimon(server))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not a server of paimon_fdw", name));
	return server;
}

static void
require_writing_allowed(const ForeignServer *server)
{
	static const char action[] = "paimon.create_table()";
	const CatalogMethods *metastore = fdw_options_metastore(server->options);

	PreventCommandIfReadOnly(action);
	PreventCommandIfParallelMode(action);
	PreventCommandDuringRecovery(action);

	if (metastore->undo_creation == NULL)
		PreventInTransactionBlock(true, psprintf("%s in a %s", action, metastore->title));
	if (server_read_only_reason(server) != NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("server \"%s\" is not updatable", server->servername),
				errhint("%s", server_read_only_reason(server)));
}

/* Fails unless the caller may create a relation of this name in it. */
static Oid
target_namespace(const char *name)
{
	Oid existing;
	Oid namespace;

	if (strlen(name) >= NAMEDATALEN)
		ereport(ERROR, errcode(ERRCODE_NAME_TOO_LONG),
				errmsg("table name \"%s\" is longer than %d bytes", name, NAMEDATALEN - 1));
	namespace = RangeVarGetAndCheckCreationNamespace(makeRangeVar(NULL, pstrdup(name), -1), NoLock,
													 &existing);
	if (OidIsValid(existing))
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
				errmsg("relation \"%s\" already exists", name));
	return namespace;
}

static TableDefinition
definition_arguments(FunctionCallInfo fcinfo)
{
	TableDefinition definition = {.primary_key = texts_argument(fcinfo, 4, "primary_key"),
								  .partition_key = texts_argument(fcinfo, 5, "partitioned_by")};

	parse_column_list(TextDatumGetCString(required_argument(fcinfo, 3, "columns")), &definition);
	if (!PG_ARGISNULL(6))
		definition.options = options_from_jsonb(PG_GETARG_DATUM(6));
	return definition;
}

/* As the warehouse spells it, if it is there. */
static const char *
database_argument(FunctionCallInfo fcinfo, const Catalog *catalog)
{
	const char *given = TextDatumGetCString(required_argument(fcinfo, 1, "database"));
	const char *found = catalog_find_database(catalog, given);

	return found != NULL ? found : given;
}

static Oid
create_foreign_table(Oid namespace, ImportedTable imported, const TableSchema *schema)
{
	imported.local_name = quote_qualified_identifier(get_namespace_name(namespace), imported.name);
	SPI_connect();
	if (SPI_execute(foreign_table_definition(&imported, schema), false, 0) != SPI_OK_UTILITY)
		elog(ERROR, "could not create foreign table %s", imported.local_name);
	SPI_finish();
	return get_relname_relid(imported.name, namespace);
}

static Oid
create_table(FunctionCallInfo fcinfo)
{
	const ForeignServer *server =
		usable_server(NameStr(*DatumGetName(required_argument(fcinfo, 0, "server"))));
	ImportedTable imported = {.server = server->servername,
							  .system_table = &no_system_table,
							  .name =
								  TextDatumGetCString(required_argument(fcinfo, 2, "table_name"))};
	bool dry_run = DatumGetBool(required_argument(fcinfo, 7, "dry_run"));
	TableDefinition definition;
	Catalog catalog;
	const Table *table;
	const TableSchema *schema;
	Oid namespace, relation;

	if (!dry_run)
		require_writing_allowed(server);
	namespace = target_namespace(imported.name);
	definition = definition_arguments(fcinfo);
	catalog = server_catalog(server, InvalidOid);
	imported.database = database_argument(fcinfo, &catalog);
	table = table_locate_new(&catalog, imported.database, imported.name);
	schema = schema_create(table, &definition);
	if (dry_run)
		return InvalidOid;

	/* In this order, so that other engines never see a table that PostgreSQL refuses. */
	relation = create_foreign_table(namespace, imported, schema);
	publish_new_table(table, schema);

	/* Other writers in this cluster wait until it is settled whether the table stays. */
	snapshot_ref_for_new_table(binding_open(relation));
	return relation;
}

Datum
paimon_create_table(PG_FUNCTION_ARGS)
{
	MemoryContext context = context_create("Paimon table creation");
	MemoryContext caller = MemoryContextSwitchTo(context);
	Oid relation = create_table(fcinfo);

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	fcinfo->isnull = !OidIsValid(relation);
	return ObjectIdGetDatum(relation);
}
