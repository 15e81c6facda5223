/*
 * UPDATE and DELETE on an append table: row addresses and new values in, changes out.
 *
 * Such a table has no key, so no record can say that a row has changed. Its files must. Spark's
 * UpdatePaimonTableCommand and MergeIntoPaimonDataEvolutionTable choose as we do:
 *
 *                      DELETE                         UPDATE
 *   deletion vectors   marks the row                  marks it, and adds the new row
 *   without them       rewrites the file without it   rewrites the file with the new values
 *   Data Evolution     marks the row                  adds a file with the changed columns
 *
 * Marking is done at COMMIT, by action/mark/mark.h. A row that an UPDATE takes to another partition
 * or bucket is removed as by a DELETE, and added there.
 *
 * What must stay true:
 *
 * - A value that no edit sets goes from file to file, and never through PostgreSQL's types.
 * - A rewritten file has one successor at most, with its rows in their order and with its sequence
 *   numbers, which are its place in the bucket.
 * - While a statement may still name a row by its address, that row keeps the address. So until
 *   the last such statement ends, a successor has all positions of the old file, and rows that must
 *   go are only marked.
 */
#ifndef PAIMON_ACTION_EDIT_EDIT_H
#define PAIMON_ACTION_EDIT_EDIT_H

#include "action/edit/request.h"
#include "table/manifest/paths.h"
#include "table/view.h"

typedef struct EditResult
{
	PartitionChangeArray changes;
	Bitmap *marked; /* addresses of rows that are to count as deleted from now on */
} EditResult;

/* Can rows be marked? Not if a running job would ignore the vectors, or overwrite a bucket's. */
extern bool can_mark_rows(Guard *guard);

/* The view must hold every change of the transaction so far. */
extern EditResult edit_rows(const TableView *view, StagedFiles *staged, EditRequest request);

#endif
