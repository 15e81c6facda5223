/*
 * An INSERT replaces or merges with the row that has its key, without reading it. Under a parent's
 * row security that row could be a hidden one, which the role would then destroy or get to see.
 */
#ifndef PAIMON_FDW_MODIFY_UPSERT_POLICY_H
#define PAIMON_FDW_MODIFY_UPSERT_POLICY_H

#include "fdw/foreign/binding.h"

#include "nodes/execnodes.h"

/* Fails unless the policies that check a new row also show the role any old row with its key. */
extern void require_upserts_within_policies(const ModifyTableState *state, ResultRelInfo *target,
											const Binding *binding, const TableSchema *schema);

/* Fails if a merge could bring a hidden row's values into a view that is a security barrier. */
extern void require_merges_within_barriers(const EState *estate, const ResultRelInfo *target,
										   const Binding *binding, const TableSchema *schema);

#endif
