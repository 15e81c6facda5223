/* The rows that an UPDATE does not leave in place. They wait here until the old files are read. */
#ifndef PAIMON_ACTION_EDIT_NEW_ROWS_H
#define PAIMON_ACTION_EDIT_NEW_ROWS_H

#include "action/edit/new_values.h"
#include "table/manifest/paths.h"
#include "table/view.h"

typedef struct NewRows NewRows;

extern NewRows *new_rows_create(const TableView *view);

/* Does the edit give the row another partition than the file's? */
extern bool leaves_partition(const NewRows *rows, const RowEdit *edit, const ManifestEntry *file);

/* Or another bucket? The row has the edit's values. */
extern bool leaves_bucket(const NewRows *rows, const RowEdit *edit, const Value *row,
						  const ManifestEntry *file);

/*
 * Copies a value for each of compaction_columns(). Unless the row keeps its id, it gets a new one.
 */
extern void new_rows_add(NewRows *rows, const Value *row, bool keeps_id);

extern PartitionChangeArray new_rows_write(NewRows *rows, FileMaker *maker);

#endif
