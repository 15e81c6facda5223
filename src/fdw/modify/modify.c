#include "fdw/modify/modify.h"

#include "fdw/common/compat.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "parser/parsetree.h"

#include "fdw/modify/old_row.h"
#include "fdw/modify/row_editor.h"
#include "fdw/modify/row_writer.h"
#include "fdw/modify/truncate.h"
#include "fdw/modify/upsert_policy.h"
#include "fdw/xact/transaction.h"

typedef struct ModifyState
{
	SnapshotRef *ref;
	const OldRow *old; /* NULL for an INSERT */

	/* One of these two is NULL. The editor is for UPDATE and DELETE without a primary key. */
	RowWriter *writer;
	RowEditor *editor;
	Bitmap *changed; /* see changed_rows() */
} ModifyState;

static void paimonEndForeignModify(EState *estate, ResultRelInfo *target);

static void
require_no_conflict_clause(const ModifyTable *plan)
{
	if (plan != NULL && plan->onConflictAction != ONCONFLICT_NONE)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("ON CONFLICT is not supported on a Paimon table"),
			errdetail(
				"An INSERT into a primary-key table already merges each row with the one that has its key."));
}

static List *
paimonPlanForeignModify(PlannerInfo *root, ModifyTable *plan, Index index, int subplan)
{
	require_updatable(planner_rt_fetch(index, root)->relid);
	require_no_conflict_clause(plan);
	return NIL;
}

static void
require_whole_old_row(const ModifyState *modify, Relation relation)
{
	for (int i = 0; i < RelationGetNumberOfAttributes(relation); i++)
		if (!modify->old->has_value[i] && column_is_stored(relation, i + 1))
			ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
					errmsg("Paimon table \"%s\" has been replaced since this statement was planned",
						   modify->ref->table->name),
					errhint("Run DISCARD PLANS."));
}

/*
 * The addresses of the rows that the statement has updated or deleted. A join can name a row twice,
 * and so can two parts of a WITH. As on any table, only the first change counts.
 */
static Bitmap *
changed_rows(const EState *estate, const SnapshotRef *ref)
{
	ListCell *cell;

	foreach(cell, estate->es_opened_result_relations)
	{
		const ResultRelInfo *target = lfirst(cell);
		const ModifyState *other = target->ri_FdwState;

		if (other != NULL && target->ri_FdwRoutine->EndForeignModify == paimonEndForeignModify &&
			other->ref == ref && other->changed != NULL)
			return other->changed;
	}
	return bitmap_create();
}

static void
begin_modify(ModifyTableState *state, ResultRelInfo *target, CmdType operation)
{
	Relation relation = target->ri_RelationDesc;
	const Binding *binding = binding_open_as(RelationGetRelid(relation),
											 ExecGetResultRelCheckAsUser(target, state->ps.state));
	ModifyState *modify = palloc0(sizeof(ModifyState));
	CommandId command;

	modify->ref = transaction_begin_write(binding);
	command = GetCurrentCommandId(true);
	target->ri_FdwState = modify;
	if (operation != CMD_INSERT)
	{
		modify->old = old_row_create(state, relation);
		modify->changed = changed_rows(state->ps.state, modify->ref);
	}
	if (operation != CMD_INSERT && !schema_has_primary_key(modify->ref->schema))
	{
		modify->editor = row_editor_create(binding, modify->ref, operation, command);
		if (operation == CMD_UPDATE)
			row_editor_bind(modify->editor, relation, ExecGetUpdatedCols(target, state->ps.state),
							modify->old->has_value);
		return;
	}
	modify->writer = row_writer_create(binding, modify->ref, relation, operation, command);
	if (operation != CMD_INSERT)
		require_whole_old_row(modify, relation);
	else
	{
		require_upserts_within_policies(state, target, binding, modify->ref->schema);
		require_merges_within_barriers(state->ps.state, target, binding, modify->ref->schema);
	}
}

static void
paimonBeginForeignModify(ModifyTableState *state, ResultRelInfo *target, List *private, int subplan,
						 int flags)
{
	if ((flags & EXEC_FLAG_EXPLAIN_ONLY) == 0)
		begin_modify(state, target, state->operation);
}

/* For COPY, and for rows that a partitioned table routes here. */
static void
paimonBeginForeignInsert(ModifyTableState *state, ResultRelInfo *target)
{
	MemoryContext caller = MemoryContextSwitchTo(state->ps.state->es_query_cxt);

	require_no_conflict_clause((ModifyTable *) state->ps.plan);
	if (target->ri_FdwState != NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot move rows into foreign table \"%s\" while updating it",
					   RelationGetRelationName(target->ri_RelationDesc)));
	begin_modify(state, target, CMD_INSERT);
	MemoryContextSwitchTo(caller);
}

/*
 * PostgreSQL checks a parent's policies only on rows that it stores itself, so we do it for ours.
 * Both kinds are tried, since an UPDATE can move a row here; a statement has only the checks of its
 * own kind. Call this after the writer, which fills in Paimon's defaults.
 */
static void
require_row_security(EState *estate, ResultRelInfo *target, TupleTableSlot *row)
{
	if (target->ri_WithCheckOptions == NIL)
		return;
	ExecWithCheckOptions(WCO_RLS_INSERT_CHECK, target, row, estate);
	ExecWithCheckOptions(WCO_RLS_UPDATE_CHECK, target, row, estate);
}

/*
 * PostgreSQL neither checks nor moves the row, and its queries would then look for it elsewhere.
 * One that another engine has put outside the bounds can still be updated.
 */
static void
require_row_stays_in_partition(EState *estate, ResultRelInfo *target, TupleTableSlot *old_row,
							   TupleTableSlot *row)
{
	if (target->ri_RelationDesc->rd_rel->relispartition &&
		!ExecPartitionCheck(target, row, estate, false) &&
		ExecPartitionCheck(target, old_row, estate, false))
		ereport(ERROR, errcode(ERRCODE_CHECK_VIOLATION),
				errmsg("new row for foreign table \"%s\" violates its partition constraint",
					   RelationGetRelationName(target->ri_RelationDesc)),
				errdetail("PostgreSQL cannot move a row out of a foreign partition."),
				errhint("Delete the row, and insert it into the partitioned table."));
}

static TupleTableSlot *
paimonExecForeignInsert(EState *estate, ResultRelInfo *target, TupleTableSlot *row,
						TupleTableSlot *plan_row)
{
	const ModifyState *modify = target->ri_FdwState;
	MemoryContext caller = MemoryContextSwitchTo(GetPerTupleMemoryContext(estate));
	bool written = row_writer_insert(modify->writer, row);

	MemoryContextSwitchTo(caller);
	require_row_security(estate, target, row);
	return written ? row : NULL;
}

static TupleTableSlot *
paimonExecForeignUpdate(EState *estate, ResultRelInfo *target, TupleTableSlot *row,
						TupleTableSlot *plan_row)
{
	const ModifyState *modify = target->ri_FdwState;
	MemoryContext caller = MemoryContextSwitchTo(GetPerTupleMemoryContext(estate));
	int64 address = old_row_fetch(modify->old, plan_row);
	bool written = bitmap_add(modify->changed, address) &&
				   (modify->editor != NULL
						? row_editor_update(modify->editor, address, modify->old->slot, row)
						: row_writer_update(modify->writer, address, modify->old->slot, row));

	MemoryContextSwitchTo(caller);
	if (!written)
		return NULL;
	require_row_security(estate, target, row);
	require_row_stays_in_partition(estate, target, modify->old->slot, row);
	return row;
}

static TupleTableSlot *
paimonExecForeignDelete(EState *estate, ResultRelInfo *target, TupleTableSlot *row,
						TupleTableSlot *plan_row)
{
	const ModifyState *modify = target->ri_FdwState;
	MemoryContext caller = MemoryContextSwitchTo(GetPerTupleMemoryContext(estate));
	int64 address = old_row_fetch(modify->old, plan_row);
	bool deleted =
		bitmap_add(modify->changed, address) &&
		(modify->editor != NULL ? row_editor_delete(modify->editor, address)
								: row_writer_delete(modify->writer, address, modify->old->slot));

	MemoryContextSwitchTo(caller);
	return deleted ? modify->old->slot : NULL;
}

static void
paimonEndForeignModify(EState *estate, ResultRelInfo *target)
{
	const ModifyState *modify = target->ri_FdwState;

	if (modify != NULL && modify->writer != NULL)
		row_writer_finish(modify->writer);
	if (modify != NULL && modify->editor != NULL)
		row_editor_finish(modify->editor);
	target->ri_FdwState = NULL;
}

static int
paimonIsForeignRelUpdatable(Relation relation)
{
	return read_only_reason(RelationGetRelid(relation)) == NULL
			   ? 1 << CMD_INSERT | 1 << CMD_UPDATE | 1 << CMD_DELETE
			   : 0;
}

void
add_modify_callbacks(FdwRoutine *routine)
{
	routine->AddForeignUpdateTargets = plan_old_row;
	routine->PlanForeignModify = paimonPlanForeignModify;
	routine->BeginForeignModify = paimonBeginForeignModify;
	routine->BeginForeignInsert = paimonBeginForeignInsert;
	routine->ExecForeignInsert = paimonExecForeignInsert;
	routine->ExecForeignUpdate = paimonExecForeignUpdate;
	routine->ExecForeignDelete = paimonExecForeignDelete;
	routine->EndForeignModify = paimonEndForeignModify;
	routine->EndForeignInsert = paimonEndForeignModify;
	routine->ExecForeignTruncate = truncate_foreign_tables;
	routine->IsForeignRelUpdatable = paimonIsForeignRelUpdatable;
}
