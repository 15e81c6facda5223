/* paimon.capabilities(). It asks the same checks as the operations do, in the same order. */
#include "fdw/functions/call.h"

#include "access/table.h"
#include "access/xact.h"
#include "utils/builtins.h"
#include "utils/resowner.h"

#include "action/refusal.h"
#include "action/replace/rules.h"
#include "fdw/foreign/job_guard.h"
#include "fdw/functions/delete_where.h"
#include "fdw/modify/row_writer.h"
#include "read/merge/engine.h"
#include "table/catalog/gc_root.h"
#include "write/data_writer.h"

SQL_FUNCTION(paimon_capabilities);

static const struct
{
	const char *name;
	TableOperation operation;
} operations[] = {
	{"select", OP_READ},
	{"insert", OP_INSERT},
	{"update", OP_UPDATE},
	{"delete", OP_DELETE},
	{"delete_where", OP_DELETE_WHERE},
	{"rescale", OP_RESCALE},
	{"compact", OP_COMPACT},
	{"materialize_deletion_vectors", OP_MATERIALIZE},
	{"expire_partitions", OP_EXPIRE_PARTITIONS},
	{"drop_partition", OP_DROP_PARTITION},
	{"restore_partition", OP_RESTORE_PARTITION},
	{"create_tag", OP_TAG},
	{"delete_tag", OP_TAG},
	{"expire_snapshots", OP_EXPIRE_SNAPSHOTS},
	{"remove_orphan_files", OP_REMOVE_ORPHANS},
	{"set_options", OP_SET_OPTIONS},
};

static void
require_selectable(const Call *call)
{
	Table *table = call->view->table;
	TableOperation operation = call->binding->system_table->listing != NULL ? OP_LIST : OP_READ;

	refuse(schema_refusal(call->view->schema, operation));
	if (binding_travels(call->binding))
		refuse(schema_refusal(table_schema(table, table_latest_schema_id(table)), operation));
}

static void
require_statement(const Call *call, CmdType command)
{
	Relation relation = table_open(call->binding->relation, NoLock);

	require_writable_rows(call->binding, call->view->schema, relation, command);
	table_close(relation, NoLock);
}

static void
require_possible(const Call *call, TableOperation operation)
{
	const TableSchema *schema = call->view->schema;

	if (operation == OP_READ)
	{
		require_selectable(call);
		return;
	}
	require_changeable(call->binding);
	refuse(schema_refusal(schema, operation));
	switch (operation)
	{
		case OP_INSERT:
		case OP_UPDATE:
			require_statement(call, operation == OP_INSERT ? CMD_INSERT : CMD_UPDATE);
			break;
		case OP_DELETE:
			if (schema_has_primary_key(schema))
				require_statement(call, CMD_DELETE);
			break;
		case OP_DELETE_WHERE:
			require_no_delete_triggers(call->binding->relation);
			break;
		case OP_RESCALE:
		case OP_COMPACT:
		case OP_MATERIALIZE:
			/* These find out only when they come to files that must be merged. */
			if (schema_has_primary_key(schema))
				(void) merge_rules_create(schema, record_columns(schema));
			break;
		case OP_EXPIRE_SNAPSHOTS:
		case OP_REMOVE_ORPHANS:
			require_gc_roots_in_files(call->view->table);
			break;
		default:
			break;
	}
	refuse(
		table_job_refusal(call->binding, call->view,
						  always_replaces_rows(schema, operation) ? OP_REPLACE_ROWS : operation));
}

/* Which errors say that the operation is impossible? Any other means that we could not find out. */
static bool
is_refusal(int sqlstate)
{
	switch (sqlstate)
	{
		case ERRCODE_DATATYPE_MISMATCH:
		case ERRCODE_DUPLICATE_COLUMN:
		case ERRCODE_FEATURE_NOT_SUPPORTED:
		case ERRCODE_INVALID_PARAMETER_VALUE:
		case ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE:
		case ERRCODE_READ_ONLY_SQL_TRANSACTION:
		case ERRCODE_UNDEFINED_COLUMN:
			return true;
		default:
			return false;
	}
}

/* NULL if the operation is possible. */
static const ErrorData *
catch_refusal(const Call *call, TableOperation operation)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		require_possible(call, operation);
		ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;
	if (error != NULL && !is_refusal(error->sqlerrcode))
		ReThrowError(error);
	return error;
}

Datum
paimon_capabilities(PG_FUNCTION_ARGS)
{
	Call *call = call_begin(fcinfo, ACCESS_INSPECT);

	for (size_t i = 0; i < lengthof(operations); i++)
	{
		const ErrorData *error = catch_refusal(call, operations[i].operation);
		Datum values[4] = {CStringGetTextDatum(operations[i].name), BoolGetDatum(error == NULL)};
		bool nulls[4] = {false, false, error == NULL, error == NULL || error->hint == NULL};

		if (error != NULL)
			values[2] = CStringGetTextDatum(error->detail != NULL
												? psprintf("%s. %s", error->message, error->detail)
												: error->message);
		if (!nulls[3])
			values[3] = CStringGetTextDatum(error->hint);
		call_emit(call, values, nulls);
	}
	return call_end(call);
}
