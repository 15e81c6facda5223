/*
 * A change by primary key needs the whole old row for its record. Without a key, the ctid finds the
 * row, and only what PostgreSQL itself looks at is fetched. So a blob is never opened for nothing.
 *
 * PostgreSQL asks for the whole row of every UPDATE too. The scan leaves NULL there all that is not
 * asked for here (fdw/plan/scan_plan.c).
 */
#include "fdw/modify/old_row.h"

#include "access/sysattr.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"

#include "fdw/foreign/binding.h"
#include "fdw/foreign/privileges.h"

#define WHOLE_ROW (InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber)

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

/* May a trigger, a generated column, a check or the statement itself read any column? */
static bool
uses_whole_row(PlannerInfo *root, Relation relation)
{
	const Query *query = root->parse;
	RangeTblEntry *target = planner_rt_fetch(query->resultRelation, root);
	const TriggerDesc *triggers = relation->trigdesc;
	const TupleConstr *constraints = RelationGetDescr(relation)->constr;

	if (query->commandType != CMD_UPDATE)
		return triggers != NULL && triggers->trig_delete_after_row;
	return (triggers != NULL &&
			(triggers->trig_update_before_row || triggers->trig_update_after_row)) ||
		   (constraints != NULL && constraints->has_generated_stored) ||
		   query->withCheckOptions != NIL ||
		   bms_is_member(WHOLE_ROW, entry_permissions(query, target)->selectedCols);
}

/*
 * What RETURNING names is fetched. So is what an UPDATE assigns: if the value stays, the stored one
 * does, with all that PostgreSQL's type would lose. A bytea loses nothing, and may be a blob.
 */
static bool
is_wanted(PlannerInfo *root, const Bitmapset *returned, const FormData_pg_attribute *column)
{
	AttrNumber in_target = get_attnum(planner_rt_fetch(root->parse->resultRelation, root)->relid,
									  NameStr(column->attname));

	return in_target != InvalidAttrNumber &&
		   (bms_is_member(in_target - FirstLowInvalidHeapAttributeNumber, returned) ||
			(list_member_int(root->update_colnos, in_target) && column->atttypid != BYTEAOID));
}

void
plan_old_row(PlannerInfo *root, Index index, RangeTblEntry *entry, Relation relation)
{
	const Query *query = root->parse;
	Bitmapset *returned = NULL;
	Bitmapset *bounded = NULL; /* by the constraint of a PostgreSQL partition */
	bool needs_all;

	require_updatable(entry->relid);
	pull_varattnos((Node *) query->returningList, query->resultRelation, &returned);
	if (query->commandType == CMD_UPDATE)
		pull_varattnos((Node *) RelationGetPartitionQual(relation), 1, &bounded);
	needs_all =
		!statement_is_permitted(root) ||
		has_primary_key(entry->relid, entry_user(query->rteperminfos,
												 planner_rt_fetch(query->resultRelation, root))) ||
		bms_is_member(WHOLE_ROW, returned) || bms_is_member(WHOLE_ROW, bounded) ||
		uses_whole_row(root, relation);

	add_row_identity_var(
		root, makeVar((int) index, SelfItemPointerAttributeNumber, TIDOID, -1, InvalidOid, 0),
		index, "ctid");
	for (AttrNumber attribute = 1; attribute <= RelationGetNumberOfAttributes(relation);
		 attribute++)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(relation), attribute - 1);

		if (column_is_stored(relation, attribute) &&
			(needs_all || is_wanted(root, returned, column) ||
			 bms_is_member(attribute - FirstLowInvalidHeapAttributeNumber, bounded)))
			add_row_identity_var(root,
								 makeVar((int) index, attribute, column->atttypid,
										 column->atttypmod, column->attcollation, 0),
								 index, old_value_name(relation, attribute));
	}
}

OldRow *
old_row_create(ModifyTableState *state, Relation relation)
{
	List *targets = outerPlanState(state)->plan->targetlist;
	int count = RelationGetNumberOfAttributes(relation);
	OldRow *old = palloc(sizeof(OldRow));

	*old = (OldRow){
		ExecInitExtraTupleSlot(state->ps.state, RelationGetDescr(relation), &TTSOpsVirtual),
		palloc(count * sizeof(bool)), ExecFindJunkAttributeInTlist(targets, "ctid"),
		palloc(count * sizeof(AttrNumber))};
	for (int i = 0; i < count; i++)
	{
		old->places[i] = ExecFindJunkAttributeInTlist(targets, old_value_name(relation, i + 1));
		old->has_value[i] = old->places[i] != InvalidAttrNumber;
	}
	return old;
}

int64
old_row_fetch(const OldRow *old, TupleTableSlot *plan_row)
{
	TupleTableSlot *row = ExecClearTuple(old->slot);
	bool is_null;
	Datum ctid = ExecGetJunkAttribute(plan_row, old->ctid_place, &is_null);

	if (is_null)
		elog(ERROR, "ctid is NULL");
	for (int i = 0; i < row->tts_tupleDescriptor->natts; i++)
	{
		row->tts_isnull[i] = true;
		if (old->has_value[i])
			row->tts_values[i] =
				ExecGetJunkAttribute(plan_row, old->places[i], &row->tts_isnull[i]);
	}
	ExecStoreVirtualTuple(row);
	row->tts_tid = *(ItemPointer) DatumGetPointer(ctid);
	return get_row_address(&row->tts_tid);
}
