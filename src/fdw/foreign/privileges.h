/* What the current user may learn of a foreign table, beyond the rows that PostgreSQL lets out. */
#ifndef PAIMON_FDW_FOREIGN_PRIVILEGES_H
#define PAIMON_FDW_FOREIGN_PRIVILEGES_H

#include "base/base.h"

#include "nodes/pathnodes.h"

/*
 * PostgreSQL checks grants only when a plan starts to run. If this is false that check will fail,
 * and until then no Paimon table may be opened: its errors would describe it.
 */
extern bool statement_is_permitted(PlannerInfo *root);

/* Does row security, or a view that is a security barrier, stand between the user and the scan? */
extern bool scan_is_behind_barrier(const PlannerInfo *root, const RelOptInfo *relation);

/* Could the current user select from the foreign table itself, past any barrier? */
extern bool may_read_every_row(Oid relation);

/* Fails, as a query would, if restrict_nonsystem_relation_kind names foreign tables. */
extern void require_foreign_tables_unrestricted(void);

#endif
