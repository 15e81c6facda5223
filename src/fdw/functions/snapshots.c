/* paimon.create_tag(), delete_tag() and last_commits(). */
#include "fdw/functions/call.h"

#include "funcapi.h"
#include "utils/builtins.h"

#include "fdw/xact/last_commits.h"
#include "table/catalog/tag.h"

SQL_FUNCTION(paimon_create_tag);
SQL_FUNCTION(paimon_delete_tag);
SQL_FUNCTION(paimon_last_commits);

static const char *
tag_argument(const Call *call)
{
	const char *name = string_trim(TextDatumGetCString(required_argument(call->fcinfo, 1, "tag")));
	StepArray steps = write_set_steps(call->ref);

	array_each(step, steps)
		if (step->kind == STEP_TAG && strcmp(step->tag, name) == 0)
			ereport(
				ERROR,
				errcode(step->tagged != NULL ? ERRCODE_DUPLICATE_OBJECT : ERRCODE_OBJECT_IN_USE),
				errmsg("this transaction has already %s tag \"%s\" of Paimon table \"%s\"",
					   step->tagged != NULL ? "created" : "deleted", name, call->view->table->name),
				errhint("Commit first."));
	return name;
}

static Datum
finish_tagging(Call *call, const char *name, const TableSnapshot *snapshot, bool creates)
{
	int64 id = snapshot->id;

	if (!call->dry_run)
	{
		Step *step = call_step(call, STEP_TAG);

		step->tag = name;
		step->tagged = creates ? snapshot : NULL;
	}
	call_end(call);
	return Int64GetDatum(id);
}

static const TableSnapshot *
current_snapshot(const Call *call)
{
	const TableView *view = call->view;
	StepArray steps = write_set_steps(call->ref);

	if (view->snapshot == NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("Paimon table \"%s\" has no snapshot to tag", view->table->name));
	array_each(step, steps)
		if (step->kind != STEP_TAG)
			ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
					errmsg("cannot tag the uncommitted changes to Paimon table \"%s\"",
						   view->table->name),
					errhint("Commit first, or pass snapshot_id => " INT64_FORMAT
							" to tag the table as it was before them.",
							view->snapshot->id));
	return view->snapshot;
}

Datum
paimon_create_tag(PG_FUNCTION_ARGS)
{
	Call *call = call_begin(fcinfo, ACCESS_MAINTAIN);
	const char *name = tag_argument(call);

	tag_check_create(call->view->table, call->view->schema, name);
	return finish_tagging(call, name,
						  PG_ARGISNULL(2) ? current_snapshot(call)
										  : snapshot_require(call->view->table, PG_GETARG_INT64(2)),
						  true);
}

Datum
paimon_delete_tag(PG_FUNCTION_ARGS)
{
	Call *call = call_begin(fcinfo, ACCESS_MAINTAIN);
	const char *name = tag_argument(call);
	const TableSnapshot *snapshot = tag_read(call->view->table, name);

	tag_check_delete(call->view->table, call->view->schema, name);
	return finish_tagging(call, name, snapshot, false);
}

Datum
paimon_last_commits(PG_FUNCTION_ARGS)
{
	const ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	PublishedSnapshotArray snapshots = last_published_snapshots();

	InitMaterializedSRF(fcinfo, 0);
	array_each(snapshot, snapshots)
	{
		Datum values[] = {CStringGetTextDatum(snapshot.table), Int64GetDatum(snapshot.id),
						  CStringGetTextDatum(snapshot.kind)};
		bool nulls[lengthof(values)] = {false};

		tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	}
	return (Datum) 0;
}
