/* Which steps can be published together, and so may share a transaction. */
#include "fdw/xact/write_set.h"

static void
fail_mixed_steps(const char *table, StepKind earlier, StepKind kind)
{
	const char *message = psprintf(
		"cannot add rows to Paimon table \"%s\" and update, delete, rescale or expire in one transaction",
		table);
	const char *detail = "Streaming readers would skip the snapshot, and so miss the new rows.";

	if (earlier == STEP_CONFIRM || kind == STEP_CONFIRM)
	{
		message = psprintf(
			"cannot both confirm a checkpoint and change Paimon table \"%s\" in one transaction",
			table);
		detail = NULL;
	}
	else if (earlier == STEP_SCHEMA || kind == STEP_SCHEMA)
	{
		message = psprintf(
			"cannot change both the options and the rows of Paimon table \"%s\" in one transaction",
			table);
		detail = NULL;
	}
	else if (earlier == STEP_COMPACT || kind == STEP_COMPACT)
	{
		message = psprintf(
			"cannot both compact Paimon table \"%s\" and change its rows in one transaction",
			table);
		detail = "Readers take a compaction's snapshot to change no row.";
	}
	refuse(refusal_create(ERRCODE_FEATURE_NOT_SUPPORTED, message, detail, "Commit first."));
}

static bool
changes_rows(StepKind kind)
{
	return kind >= STEP_APPEND && kind <= STEP_EMPTY;
}

/*
 * One snapshot carries a transaction's change. A second could fail after the first is out, and a
 * client that then retried the transaction would make the first's changes twice. Steps may share
 * that snapshot if streaming readers lose nothing by it, and those skip an OVERWRITE. Once a step
 * empties partitions, that is judged for each of them (write/bucket/overwrite.h).
 */
static bool
can_share_snapshot(const WriteSet *set, StepKind kind)
{
	if (kind == STEP_COLUMNS || kind == STEP_EMPTY)
		return true;

	/* Not with a key: a rescale would not know of the rows that are replaced only at COMMIT. */
	if (set->step_counts[STEP_EMPTY] > 0 && !schema_has_primary_key(set->base->schema))
		return true;
	return set->step_counts[kind == STEP_APPEND ? STEP_OVERWRITE : STEP_APPEND] == 0;
}

/* A new tag can be taken back, and a prelude need not be. */
static bool
can_follow(const WriteSet *set, StepKind earlier, StepKind kind)
{
	if (changes_rows(earlier) && changes_rows(kind))
		return can_share_snapshot(set, kind);
	if (earlier == STEP_PRELUDE && (changes_rows(kind) || kind == STEP_COMPACT))
		return true;
	return earlier == kind || earlier == STEP_TAG || kind == STEP_TAG ||
		   (kind == STEP_PRELUDE && changes_rows(earlier));
}

void
require_compatible_step(const WriteSet *set, const SnapshotRef *ref, StepKind kind)
{
	if (set->base != ref)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot change Paimon table \"%s\" in a transaction that has changed \"%s\"",
					   ref->table->name, set->base->table->name),
				errdetail("Paimon cannot commit to two tables at once."),
				errhint("Use one transaction for each table."));

	for (StepKind earlier = 0; earlier < STEP_KIND_COUNT; earlier++)
		if (set->step_counts[earlier] > 0 && !can_follow(set, earlier, kind))
			fail_mixed_steps(ref->table->name, earlier, kind);
}
