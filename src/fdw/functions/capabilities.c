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
#include "table/schema/options.h"
#include "write/file/data_writer.h"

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
	{"truncate", OP_TRUNCATE},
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
			require_statement(call, CMD_INSERT);
			break;
		case OP_UPDATE:
		case OP_DELETE:
			if (schema_has_primary_key(schema))
				require_statement(call, operation == OP_UPDATE ? CMD_UPDATE : CMD_DELETE);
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

/* What an allowed statement is still refused for, if it has certain rows; or NULL. */
static const Refusal *
find_exception(const Call *call, TableOperation operation, const char **rows)
{
	const TableSchema *schema = call->view->schema;

	if (operation == OP_INSERT && schema->bucket_mode == BUCKETS_DYNAMIC)
	{
		*rows = keys_span_partitions(schema) ? "keys that stay in their partitions"
											 : "keys that the table has had";
		return table_job_refusal(call->binding, call->view, OP_PLACE_KEYS);
	}
	if (operation == OP_UPDATE && option_is_set(schema, OPTION_SEQUENCE_FIELD))
	{
		*rows = "rows whose sequence.field does not move back";
		return table_job_refusal(call->binding, call->view, OP_REPLACE_ROWS);
	}
	return NULL;
}

static void
report(Call *call, const char *name, bool is_allowed, const char *reason, const char *remedy)
{
	Datum values[4] = {CStringGetTextDatum(name), BoolGetDatum(is_allowed),
					   reason != NULL ? CStringGetTextDatum(reason) : 0,
					   remedy != NULL ? CStringGetTextDatum(remedy) : 0};
	bool nulls[4] = {false, false, reason == NULL, remedy == NULL};

	call_emit(call, values, nulls);
}

static const char *
join_sentences(const char *message, const char *detail)
{
	return detail != NULL ? psprintf("%s. %s", message, detail) : message;
}

Datum
paimon_capabilities(PG_FUNCTION_ARGS)
{
	Call *call = call_begin(fcinfo, ACCESS_INSPECT);

	for (size_t i = 0; i < lengthof(operations); i++)
	{
		const char *name = operations[i].name;
		const ErrorData *error = catch_refusal(call, operations[i].operation);
		const char *rows = NULL;
		const Refusal *exception =
			error == NULL ? find_exception(call, operations[i].operation, &rows) : NULL;

		if (error != NULL)
			report(call, name, false, join_sentences(error->message, error->detail), error->hint);
		else if (exception != NULL)
			report(call, name, true,
				   psprintf("only for %s: %s", rows,
							join_sentences(exception->message, exception->detail)),
				   exception->remedy);
		else
			report(call, name, true, NULL, NULL);
	}
	return call_end(call);
}
