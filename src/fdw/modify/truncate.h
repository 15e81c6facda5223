/* TRUNCATE. PostgreSQL has checked the privileges, and has found the tables' children. */
#ifndef PAIMON_FDW_MODIFY_TRUNCATE_H
#define PAIMON_FDW_MODIFY_TRUNCATE_H

#include "base/base.h"

#include "nodes/parsenodes.h"

/* The callback ExecForeignTruncate. */
extern void truncate_foreign_tables(List *relations, DropBehavior behavior, bool restart_sequences);

#endif
