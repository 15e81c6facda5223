/* The premises of a Data Evolution table, in which several files hold columns of the same rows. */
#ifndef PAIMON_COMMIT_COLUMN_PREMISE_H
#define PAIMON_COMMIT_COLUMN_PREMISE_H

#include "table/view.h"

/* Does a new file give other values to columns of the removed files' rows? */
extern bool has_column_update(EntryArray removed, EntryArray arrived);

/* PREMISE_COLUMNS_UNCHANGED, for the files of one partition. */
extern bool column_files_still_apply(const TableView *base, EntryArray revised, EntryArray seen,
									 EntryArray now);

#endif
