/* Whether the files of a dropped partition would still mean what they meant. */
#ifndef PAIMON_ACTION_RESTORE_MEANING_H
#define PAIMON_ACTION_RESTORE_MEANING_H

#include "table/manifest/partition.h"

/* Fails if the table's definition has changed in a way that they cannot follow. */
extern void require_same_meaning(Table *table, const TableSchema *schema,
								 const PartitionState *old);

#endif
