/* paimon.set_options(). */
#include "action/stored_meaning.h"
#include "fdw/call.h"
#include "fdw/job_guard.h"
#include "fdw/options_argument.h"
#include "table/schema_builder.h"

SQL_FUNCTION(paimon_set_options);

Datum
paimon_set_options(PG_FUNCTION_ARGS)
{
	Call *call = call_begin(fcinfo, ACCESS_OPTIONS);
	const TableSchema *before = transaction_schema(call->pin);
	const TableSchema *after = schema_with_options(
		call->view->table, before, options_from_jsonb(required_argument(fcinfo, 1, "options")),
		call->view->snapshot != NULL);
	int64 id = after->id;

	require_options_keep_meaning(call->view->table, call->view->snapshot, before, after);
	require_options_fit_jobs(call->view, after);
	if (after != before && !call->dry_run)
		call_step(call, STEP_SCHEMA)->schema = after;
	call_end(call);
	return Int64GetDatum(id);
}
