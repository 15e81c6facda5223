/*
 * With scan.fallback-branch or scan.primary-branch, a read takes each partition from the first of
 * two branches that has it (FallbackReadFileStoreTable).
 */
#ifndef PAIMON_TABLE_SECOND_BRANCH_H
#define PAIMON_TABLE_SECOND_BRANCH_H

#include "table/catalog/time_travel.h"
#include "table/view.h"

/* The second branch, fixed at one snapshot. */
typedef struct SecondBranch
{
	const char *name;
	bool is_primary;
	const TableSchema *schema;
	const TableSnapshot *snapshot;
} SecondBranch;

/* Takes what the table's own branch is read with. Returns NULL if there is no second. */
extern const SecondBranch *second_branch_find(Table *table, TimeTravel travel,
											  const TableSnapshot *snapshot,
											  const TableSchema *schema);

/* The branch may be NULL. */
extern void view_add_second_branch(TableView *view, const SecondBranch *branch);

#endif
