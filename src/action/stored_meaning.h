/* Paimon reads old files by today's options, so changing one can change the table's rows. */
#ifndef PAIMON_ACTION_STORED_MEANING_H
#define PAIMON_ACTION_STORED_MEANING_H

#include "table/view.h"

/* 22023 if the data up to this snapshot, which may be NULL, would read differently afterwards. */
extern void require_options_keep_meaning(Table *table, const TableSnapshot *snapshot,
										 const TableSchema *before, const TableSchema *after);

#endif
