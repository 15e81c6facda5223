/* paimon.jobs() and confirm_checkpoint(). */
#include "fdw/functions/call.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "fdw/foreign/job_guard.h"
#include "table/schema/features.h"

SQL_FUNCTION(paimon_jobs);
SQL_FUNCTION(paimon_confirm_checkpoint);

/* job is NULL for one that is only declared. */
static void
report_job(const Call *call, JobKind kind, const Job *job)
{
	Datum values[4] = {0, CStringGetTextDatum(job_kind_name(kind))};
	bool is_named = job != NULL && job->user != NULL;
	bool has_time = false;
	bool nulls[4] = {!is_named, false, !is_named};

	if (is_named)
	{
		values[0] = CStringGetTextDatum(job->user);
		values[2] = Int64GetDatum(job->last_snapshot_id);
	}
	if (job != NULL)
		values[3] = timestamp_of_nanos((int128) job->last_millis * NANOS_PER_MILLI, &has_time);
	nulls[3] = !has_time;
	call_emit(call, values, nulls);
}

Datum
paimon_jobs(PG_FUNCTION_ARGS)
{
	Call *call = call_begin(fcinfo, ACCESS_READ);
	JobArray jobs = guard_jobs(call->view->guard);
	JobKind declared = relation_writers(call->binding->relation);

	array_each(job, jobs)
		report_job(call, job_kind(call->view->guard, job), job);
	if (declared != JOB_NONE)
		report_job(call, declared, NULL);
	return call_end(call);
}

/* The identifier is NO_ID if nothing is known of the job. */
static ResumePoint
find_resume_point(const TableView *view, const char *user)
{
	ResumePointArray points = find_resume_points(view->table, view->snapshot);
	JobArray jobs = guard_jobs(view->guard);
	ResumePoint found = {user, NO_ID, clock_now_millis()};

	array_each(point, points)
		if (strcmp(point.user, user) == 0)
			found = point;

	/* The guard may know the job from a summary, which outlasts its snapshots. */
	array_each(job, jobs)
	{
		if (job->user == NULL || strcmp(job->user, user) != 0)
			continue;
		if (found.identifier == NO_ID)
			found = (ResumePoint){user, job->last_identifier, job->last_millis};
		found.only_compacts =
			!found.has_written && !job->has_written && (found.only_compacts || job->has_compacted);
	}
	return found;
}

Datum
paimon_confirm_checkpoint(PG_FUNCTION_ARGS)
{
	Call *call = call_begin(fcinfo, ACCESS_MAINTAIN);
	const char *table = call->view->table->name;
	const char *user =
		string_trim(TextDatumGetCString(required_argument(fcinfo, 1, "commit_user")));
	ResumePoint point = find_resume_point(call->view, user);
	int64 known = point.identifier;
	int64 checkpoint = PG_ARGISNULL(2) ? known : PG_GETARG_INT64(2);

	require_committable(call->view->schema);
	if (point.only_compacts)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"cannot confirm a checkpoint of job \"%s\", which only compacts Paimon table \"%s\"",
				user, table),
			errdetail("It also reads the table's snapshots, and would miss those that expire."),
			errhint(
				"Let it commit twice more. Or cancel it, confirm the writing job's checkpoint, expire the snapshots before that one with force => true, and submit it again without a savepoint."));
	if (PG_ARGISNULL(2) && known == NO_ID)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("Paimon table \"%s\" has no commit of job \"%s\" from the last 7 days", table,
				   user),
			errhint(
				"Take commit_user from paimon.jobs(). If the job's snapshots have expired, pass as checkpoint_id the checkpoint that it fails to recover from."));
	if (*user == '\0' || checkpoint < 0 || checkpoint == BATCH_COMMIT_IDENTIFIER)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg(
				"arguments \"commit_user\" and \"checkpoint_id\" must name a streaming job and one of its checkpoints"));

	/* The job would commit the later ones twice, or skip those that it has yet to commit. */
	if (known != NO_ID && checkpoint != known)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg(
				"the last checkpoint that job \"%s\" committed to Paimon table \"%s\" is " INT64_FORMAT
				", not " INT64_FORMAT,
				user, table, known, checkpoint),
			errhint("Leave checkpoint_id out."));
	if (!call->dry_run)
	{
		ResumePoint *commit = palloc(sizeof(ResumePoint));

		*commit = (ResumePoint){user, checkpoint, point.millis};
		call_step(call, STEP_CONFIRM)->confirmed = commit;
	}
	call_end(call);
	return Int64GetDatum(checkpoint);
}
