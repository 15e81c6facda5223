/* paimon.set_options(). */
#include "action/stored_meaning.h"
#include "base/settings.h"
#include "fdw/call.h"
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
	if (!settings.jobs_are_stopped)
		refuse(guard_options_refusal(call->view->guard, before, after));
	if (after != before && !call->dry_run)
	{
		Step *step = call_step(call, STEP_SCHEMA);

		step->schema = after;
		step->guarded = settings.jobs_are_stopped ? 0 : OPERATION_BIT(OP_SET_OPTIONS);
	}
	call_end(call);
	return Int64GetDatum(id);
}
