/* Which values of the old row an UPDATE or DELETE has its scan fetch, and where they arrive. */
#ifndef PAIMON_FDW_MODIFY_OLD_ROW_H
#define PAIMON_FDW_MODIFY_OLD_ROW_H

#include "fdw/common/compat.h"

#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"

typedef struct OldRow
{
	TupleTableSlot *slot;
	bool *has_value; /* by column. The others are NULL. */

	/* Private: where they are in the plan's rows. */
	AttrNumber ctid_place;
	AttrNumber *places;
} OldRow;

/* The callback AddForeignUpdateTargets. */
extern void plan_old_row(PlannerInfo *root, Index index, RangeTblEntry *entry, Relation relation);

extern OldRow *old_row_create(ModifyTableState *state, Relation relation);

/* Fills the slot, and returns the row's address. */
extern int64 old_row_fetch(const OldRow *old, TupleTableSlot *plan_row);

#endif
