/* Removes files in batches. All files of a tier are gone for good before any of the next. */
#ifndef PAIMON_ACTION_RECLAIM_REMOVAL_H
#define PAIMON_ACTION_RECLAIM_REMOVAL_H

#include "action/reclaim/references.h"
#include "table/catalog/table.h"

typedef struct Removal Removal;

/* With removes_folders, the folder of a bucket or a partition goes when its last file does. */
extern Removal *removal_create(const Table *table, const TableSchema *schema, bool removes_folders);
extern void removal_add(Removal *removal, const Candidate *file);
extern void removal_flush(Removal *removal);

#endif
