/* paimon.delete_where(). */
#include "fdw/functions/delete_where.h"

#include "access/table.h"
#include "access/xact.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/resowner.h"

#include "action/mark/mark.h"
#include "action/refusal.h"
#include "base/settings.h"
#include "base/tasks.h"
#include "fdw/common/error_callbacks.h"
#include "fdw/functions/call.h"
#include "fdw/functions/search.h"

SQL_FUNCTION(paimon_delete_where);

static StringArray
source_statements(FunctionCallInfo fcinfo)
{
	StringArray statements = texts_argument(fcinfo, 2, "source_sql");

	for (int i = 0; i < statements.count; i++)
		if (*string_trim(statements.items[i]) == '\0')
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("source_sql statement %d is blank", i + 1));
	return statements;
}

void
require_no_delete_triggers(Oid relation_id)
{
	Relation relation = table_open(relation_id, NoLock);
	const TriggerDesc *triggers = relation->trigdesc;
	bool intercepted =
		triggers != NULL &&
		(triggers->trig_delete_before_row || triggers->trig_delete_after_row ||
		 triggers->trig_delete_before_statement || triggers->trig_delete_after_statement);

	if (intercepted)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot use delete_where on foreign table \"%s\": it has a DELETE trigger",
					   RelationGetRelationName(relation)),
				errhint("Use DELETE, which fires them."));
	table_close(relation, NoLock);
}

/* A warning with a position carries the whole statement, which errhidestmt() does not cover. */
static void
hide_source(void *unused)
{
	internalerrquery(NULL);
	internalerrposition(0);
}

/* The statements' notices are kept from the client too: their context quotes the text. */
static void
run_sources(StringArray statements, volatile int *running)
{
	const char *message_level = pstrdup(GetConfigOption("client_min_messages", false, false));
	ErrorContextCallback callback = {error_context_stack, hide_source, NULL};

	SetConfigOption("client_min_messages", "error", PGC_USERSET, PGC_S_SESSION);
	SPI_connect();
	error_context_stack = &callback;
	for (*running = 1; *running <= statements.count; ++*running)
		if (SPI_execute(statements.items[*running - 1], false, 0) < 0)
			ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("the statement cannot run inside a function"));
	*running = 0;
	error_context_stack = callback.previous;
	SPI_finish();
	SetConfigOption("client_min_messages", message_level, PGC_USERSET, PGC_S_SESSION);
}

static void
roll_back(MemoryContext context, ResourceOwner owner)
{
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;
}

static void
fail_source(int number, int sqlstate)
{
	/* The callers' contexts may quote this call's arguments. */
	error_context_stack = NULL;
	ereport(
		ERROR, errcode(sqlstate),
		errmsg("source_sql statement %d failed with SQLSTATE %s", number,
			   unpack_sql_state(sqlstate)),
		errdetail("Its text and its own message are withheld, because they may hold a password."),
		errhint("Run the statement by itself to see them."), errhidestmt(true));
}

/*
 * The search runs in a subtransaction that is rolled back. If source_sql had changed the table in
 * it, the addresses that it finds would stand for other rows afterwards.
 */
static void
require_same_target(const Call *call, int step_count)
{
	const Binding *now = binding_open(call->binding->relation);

	if (write_set_steps(call->ref).count != step_count ||
		binding_travels(now) != binding_travels(call->binding) ||
		strcmp(now->table->branch_root, call->binding->table->branch_root) != 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("source_sql must not change the table to delete from"),
				errhint("Make that change before the call."));
}

/* The predicate may have failed inside a function that a source statement defined. */
static void
forget_quotations(ErrorData *error, const Search *search)
{
	error->context = NULL;
	if (error->internalquery != NULL && strcmp(error->internalquery, search_text(search)) != 0)
	{
		error->internalquery = NULL;
		error->internalpos = 0;
	}
}

/* All of it runs in a subtransaction that is rolled back, so that nothing it creates remains. */
static Bitmap *
find_rows(const Call *call, Search *search, StringArray sources)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	Bitmap *rows = bitmap_create();
	int step_count = write_set_steps(call->ref).count;
	volatile int running_source = 0;

	BeginInternalSubTransaction(NULL);
	PG_TRY();
	{
		if (sources.count > 0)
		{
			run_sources(sources, &running_source);
			require_same_target(call, step_count);
		}
		search_run(search, rows);
	}
	PG_CATCH();
	{
		ErrorData *error;

		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		roll_back(context, owner);
		if (running_source > 0)
			fail_source(running_source, error->sqlerrcode);
		if (sources.count > 0)
			forget_quotations(error, search);
		ReThrowError(error);
	}
	PG_END_TRY();
	roll_back(context, owner);
	return rows;
}

static void
delete_and_report(Call *call, StringArray sources)
{
	const TableView *view = call->view;
	const char *predicate = text_argument(call->fcinfo, 1);
	int parallelism = named_count(call->fcinfo, "sink_parallelism");
	Search *search =
		search_parse(call->binding->relation, view->schema, predicate != NULL ? predicate : "");
	Datum values[3];
	bool nulls[3] = {false, false, view->snapshot == NULL};
	const Bitmap *rows;

	refuse(schema_refusal(view->schema, OP_DELETE_WHERE));
	require_no_delete_triggers(call->binding->relation);
	guard_require(view->guard, OP_DELETE_WHERE, NULL, settings.jobs_are_stopped);
	rows = find_rows(call, search, sources);

	values[0] = Int64GetDatum(bitmap_count(rows));
	values[1] = Int64GetDatum(count_touched_files(view->addresses, rows));
	values[2] = Int64GetDatum(view_snapshot_id(view));
	call_emit(call, values, nulls);

	/*
	 * call_step() would keep all of the call's memory until COMMIT, and only the bitmap is needed.
	 */
	if (!call->dry_run && bitmap_count(rows) > 0)
	{
		Step *step = step_begin_deletion(call->ref, GetCurrentCommandId(true));

		step->process_count = tasks_allowed_process_count(parallelism);
		step_delete_rows(step, rows);
		CommandCounterIncrement();
	}
}

Datum
paimon_delete_where(PG_FUNCTION_ARGS)
{
	ErrorContextCallback callback = {error_context_stack, hide_statement, NULL};
	StringArray sources;
	Call *call;

	if (!PG_ARGISNULL(2))
	{
		error_context_stack = &callback;
		transaction_hide_statement();
	}
	sources = source_statements(fcinfo);
	call = call_begin(fcinfo, ACCESS_DELETE);
	delete_and_report(call, sources);
	error_context_stack = callback.previous;
	return call_end(call);
}
