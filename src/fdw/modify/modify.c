#include "fdw/modify/modify.h"

#include "fdw/common/compat.h"

#include "access/sysattr.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"

#include "action/delete.h"
#include "action/refusal.h"
#include "fdw/foreign/privileges.h"
#include "fdw/modify/row_writer.h"
#include "fdw/modify/upsert_policy.h"
#include "fdw/xact/transaction.h"

typedef struct ModifyState
{
	SnapshotRef *ref;
	CommandId command;
	AttrNumber ctid_place;	/* in the plan's rows */
	AttrNumber *old_places; /* of each column's old value; 0 where it is not fetched */
	TupleTableSlot *old_row;

	RowWriter *writer; /* NULL when deleting by deletion vectors */
	Bitmap *changed;   /* the addresses that it has had, since a join can name a row twice */
	Step *deletion;	   /* NULL until a row is deleted that way */
} ModifyState;

/* Tables of one inheritance tree must not use one name for different columns. */
static char *
old_value_name(Relation relation, int attribute)
{
	return psprintf("paimon_%u_%d", RelationGetRelid(relation), attribute);
}

static bool
has_primary_key(Oid relation, Oid user)
{
	MemoryContext context = context_create("Paimon table kind");
	MemoryContext caller = MemoryContextSwitchTo(context);
	Table *table = binding_open_as(relation, user)->table;
	bool result = schema_has_primary_key(table_schema(table, table_known_schema_id(table, 0)));

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return result;
}

/*
 * A DELETE by primary key, like an UPDATE, needs the old row for its record. One by deletion
 * vectors needs only the ctid and what RETURNING names, and so never opens a blob for nothing.
 */
static void
paimonAddForeignUpdateTargets(PlannerInfo *root, Index index, RangeTblEntry *entry,
							  Relation relation)
{
	const Query *query = root->parse;
	Bitmapset *returned = NULL;
	bool needs_all;

	require_updatable(entry->relid);
	pull_varattnos((Node *) query->returningList, index, &returned);
	needs_all =
		!statement_is_permitted(root) ||
		has_primary_key(entry->relid, entry_user(query->rteperminfos,
												 planner_rt_fetch(query->resultRelation, root))) ||
		bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber, returned) ||
		(query->returningList != NIL && index != (Index) query->resultRelation) ||
		(relation->trigdesc != NULL && relation->trigdesc->trig_delete_after_row);

	add_row_identity_var(
		root, makeVar((int) index, SelfItemPointerAttributeNumber, TIDOID, -1, InvalidOid, 0),
		index, "ctid");
	for (AttrNumber attribute = 1; attribute <= RelationGetNumberOfAttributes(relation);
		 attribute++)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(relation), attribute - 1);

		if (column_is_stored(relation, attribute) &&
			(needs_all || bms_is_member(attribute - FirstLowInvalidHeapAttributeNumber, returned)))
			add_row_identity_var(root,
								 makeVar((int) index, attribute, column->atttypid,
										 column->atttypmod, column->attcollation, 0),
								 index, old_value_name(relation, attribute));
	}
}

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
find_old_values(ModifyState *modify, ModifyTableState *state, Relation relation)
{
	List *targets = outerPlanState(state)->plan->targetlist;
	int count = RelationGetNumberOfAttributes(relation);

	modify->ctid_place = ExecFindJunkAttributeInTlist(targets, "ctid");
	modify->old_row =
		ExecInitExtraTupleSlot(state->ps.state, RelationGetDescr(relation), &TTSOpsVirtual);
	modify->old_places = palloc(count * sizeof(AttrNumber));
	for (int i = 0; i < count; i++)
	{
		modify->old_places[i] =
			ExecFindJunkAttributeInTlist(targets, old_value_name(relation, i + 1));
		if (modify->writer != NULL && modify->old_places[i] == InvalidAttrNumber &&
			column_is_stored(relation, i + 1))
			ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
					errmsg("Paimon table \"%s\" has been replaced since this statement was planned",
						   modify->ref->table->name),
					errhint("Run DISCARD PLANS."));
	}
}

static void
begin_modify(ModifyTableState *state, ResultRelInfo *target, CmdType operation)
{
	Relation relation = target->ri_RelationDesc;
	const Binding *binding = binding_open_as(RelationGetRelid(relation),
											 ExecGetResultRelCheckAsUser(target, state->ps.state));
	ModifyState *modify = palloc0(sizeof(ModifyState));

	modify->ref = transaction_begin_write(binding);
	modify->command = GetCurrentCommandId(true);
	if (operation == CMD_DELETE && !schema_has_primary_key(modify->ref->schema))
		refuse(schema_refusal(modify->ref->schema, OP_DELETE));
	else
	{
		modify->writer =
			row_writer_create(binding, modify->ref, relation, operation, modify->command);
		modify->changed = bitmap_create();
	}
	if (operation != CMD_INSERT)
		find_old_values(modify, state, relation);
	else
	{
		require_upserts_within_policies(state, target, binding, modify->ref->schema);
		require_merges_within_barriers(state->ps.state, target, binding, modify->ref->schema);
	}
	target->ri_FdwState = modify;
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

/* Fills in the old row, and returns its address. */
static int64
fetch_old_row(const ModifyState *modify, TupleTableSlot *plan_row)
{
	TupleTableSlot *old_row = ExecClearTuple(modify->old_row);
	bool is_null;
	Datum ctid = ExecGetJunkAttribute(plan_row, modify->ctid_place, &is_null);

	if (is_null)
		elog(ERROR, "ctid is NULL");
	for (int i = 0; i < old_row->tts_tupleDescriptor->natts; i++)
	{
		old_row->tts_isnull[i] = true;
		if (modify->old_places[i] != InvalidAttrNumber)
			old_row->tts_values[i] =
				ExecGetJunkAttribute(plan_row, modify->old_places[i], &old_row->tts_isnull[i]);
	}
	ExecStoreVirtualTuple(old_row);
	old_row->tts_tid = *(ItemPointer) DatumGetPointer(ctid);
	return get_row_address(&old_row->tts_tid);
}

static TupleTableSlot *
paimonExecForeignUpdate(EState *estate, ResultRelInfo *target, TupleTableSlot *row,
						TupleTableSlot *plan_row)
{
	const ModifyState *modify = target->ri_FdwState;
	MemoryContext caller = MemoryContextSwitchTo(GetPerTupleMemoryContext(estate));
	int64 address = fetch_old_row(modify, plan_row);
	bool written = bitmap_add(modify->changed, address) &&
				   row_writer_update(modify->writer, address, modify->old_row, row);

	MemoryContextSwitchTo(caller);
	if (written)
		require_row_security(estate, target, row);
	return written ? row : NULL;
}

static TupleTableSlot *
paimonExecForeignDelete(EState *estate, ResultRelInfo *target, TupleTableSlot *row,
						TupleTableSlot *plan_row)
{
	ModifyState *modify = target->ri_FdwState;
	MemoryContext caller = MemoryContextSwitchTo(GetPerTupleMemoryContext(estate));
	int64 address = fetch_old_row(modify, plan_row);
	bool deleted;

	if (modify->writer != NULL)
		deleted = bitmap_add(modify->changed, address) &&
				  row_writer_delete(modify->writer, address, modify->old_row);
	else
	{
		if (modify->deletion == NULL)
			modify->deletion = step_begin_deletion(modify->ref, modify->command);
		deleted = step_delete_row(modify->deletion, address);
	}
	MemoryContextSwitchTo(caller);
	return deleted ? modify->old_row : NULL;
}

static void
paimonEndForeignModify(EState *estate, ResultRelInfo *target)
{
	const ModifyState *modify = target->ri_FdwState;

	if (modify != NULL && modify->writer != NULL)
		row_writer_finish(modify->writer);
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
	routine->AddForeignUpdateTargets = paimonAddForeignUpdateTargets;
	routine->PlanForeignModify = paimonPlanForeignModify;
	routine->BeginForeignModify = paimonBeginForeignModify;
	routine->BeginForeignInsert = paimonBeginForeignInsert;
	routine->ExecForeignInsert = paimonExecForeignInsert;
	routine->ExecForeignUpdate = paimonExecForeignUpdate;
	routine->ExecForeignDelete = paimonExecForeignDelete;
	routine->EndForeignModify = paimonEndForeignModify;
	routine->EndForeignInsert = paimonEndForeignModify;
	routine->IsForeignRelUpdatable = paimonIsForeignRelUpdatable;
}
