/* Finds the snapshots that each streaming job would need to restart. */
#include "table/jobs/job_survey.h"

#include "table/jobs/job_roles.h"
#include "table/jobs/snapshot_walk.h"

/* What the walk has found of one job so far, from its newest snapshot back. */
typedef struct Trail
{
	ResumePoint point;
	int64 previous_id; /* the last snapshot of the checkpoint before; or NO_ID */
	bool is_confirmed; /* its newest snapshot is from paimon.confirm_checkpoint() */
	bool has_compacted;
} Trail;

static Trail *
begin_trail(const TableSnapshot *newest)
{
	Trail *trail = palloc0(sizeof(Trail));

	trail->is_confirmed = newest->confirmed_millis != NULL_INTEGER;
	trail->point = (ResumePoint){
		pstrdup(newest->commit_user), newest->commit_identifier,
		trail->is_confirmed ? newest->confirmed_millis : newest->time_millis, newest->id};
	trail->previous_id = NO_ID;
	return trail;
}

static void
extend_trail(Trail *trail, const TableSnapshot *snapshot)
{
	if (trail->previous_id == NO_ID && snapshot->commit_identifier != trail->point.identifier)
		trail->previous_id = snapshot->id;
	trail->point.has_written |=
		strcmp(snapshot->commit_kind, "APPEND") == 0 && snapshot->delta_records != 0;
	trail->has_compacted |= strcmp(snapshot->commit_kind, "COMPACT") == 0;
}

ResumePointArray
find_resume_points(const Table *table, const TableSnapshot *latest)
{
	int64 since = clock_now_millis() - JOB_RESUMABLE_MILLIS;
	ResumePointArray points = {0};
	ArrayOf(Trail *) trails = {0};
	Map *by_user = map_create();
	JobRoles roles;
	SnapshotWalk walk;

	if (latest == NULL)
		return points;
	walk = snapshot_walk_begin(table, latest);
	for (const TableSnapshot *snapshot = latest; snapshot != NULL && snapshot->time_millis > since;
		 snapshot = snapshot_walk_next(&walk))
	{
		Trail *trail = map_get(by_user, bytes_of_string(snapshot->commit_user));

		if (snapshot->commit_identifier == BATCH_COMMIT_IDENTIFIER ||
			snapshot_begins_branch(table, snapshot))
			continue;
		if (trail == NULL)
		{
			trail = begin_trail(snapshot);
			array_push(trails, trail);
			map_put(by_user, bytes_of_string(trail->point.user), trail);
		}
		extend_trail(trail, snapshot);
	}
	snapshot_walk_end(&walk);

	if (trails.count == 0)
		return points;
	roles = job_roles_load(table);
	array_each(trail, trails)
	{
		ResumePoint point = trail->point;

		point.has_written |= string_array_find(roles.writers, point.user) >= 0;
		point.only_compacts =
			!point.has_written && !trail->is_confirmed &&
			(trail->has_compacted || string_array_find(roles.compactors, point.user) >= 0);

		/* A compactor also reads the table as a stream, from where it was at its checkpoint. */
		if (point.only_compacts)
			point.first_needed_id =
				trail->previous_id != NO_ID ? trail->previous_id : walk.next_id + 1;
		array_push(points, point);
	}
	return points;
}
