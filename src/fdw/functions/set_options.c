/* paimon.set_options(). */
#include "action/rescale/rescale.h"
#include "action/stored_meaning.h"
#include "base/settings.h"
#include "fdw/functions/call.h"
#include "fdw/functions/options_argument.h"
#include "fdw/functions/partition_argument.h"
#include "table/schema/options.h"
#include "table/schema_builder.h"

SQL_FUNCTION(paimon_set_options);

/*
 * The bucket count of a partition that a new option "bucket" does not fit; else the option's own.
 */
static int
outdated_count(const TableView *view, const TableSchema *before, const TableSchema *after)
{
	if (after->bucket_mode != BUCKETS_FIXED || after->bucket_count == before->bucket_count)
		return after->bucket_count;
	return other_bucket_count(find_partitions(view, NULL), after->bucket_count);
}

/*
 * After a change of "bucket", Java could hash rows for an old partition with the new count, and
 * double keys. So the new schema gets the same check of counts that a rescale's commit sets.
 */
static const TableSchema *
altered_schema(const TableView *view, const TableSchema *before, OptionChangeArray changes)
{
	const char *check = option_key(before, OPTION_COMMIT_DISCARD_DUPLICATE_FILES);
	const TableSchema *after =
		schema_with_options(view->table, before, changes, view->snapshot != NULL);

	require_options_keep_meaning(view->table, view->snapshot, before, after);
	array_each(change, changes)
		if (strcmp(change.key, check) == 0)
			return after;
	if (!warn_of_other_count(after, outdated_count(view, before, after)))
		return after;
	array_push(changes, (OptionChange){check, "true"});
	return schema_with_options(view->table, before, changes, true);
}

Datum
paimon_set_options(PG_FUNCTION_ARGS)
{
	Call *call = call_begin(fcinfo, ACCESS_OPTIONS);
	const TableSchema *before = write_set_schema(call->ref);
	const TableSchema *after = altered_schema(
		call->view, before, options_from_jsonb(required_argument(fcinfo, 1, "options")));
	int64 id = after->id;

	if (!settings.jobs_are_stopped)
		refuse(guard_options_refusal(call->view->guard, before, after));
	if (after != before && !call->dry_run)
	{
		Step *step = call_step(call, STEP_SCHEMA);

		step->schema = after;
		step->guarded = settings.jobs_are_stopped ? 0 : ONLY(OP_SET_OPTIONS);
	}
	call_end(call);
	return Int64GetDatum(id);
}
