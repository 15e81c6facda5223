/*
 * The part of a ForeignScan that a row scan and an aggregate share: it yields a foreign table's
 * rows in batches.
 *
 * When the executor starts, the scan takes a snapshot of the Paimon table and binds the plan's
 * columns to its fields. Both stay for the whole statement. Each pass, from the first row to the
 * end or to a rescan, evaluates the operands of the pushed conditions anew, and prunes files by
 * them.
 */
#ifndef PAIMON_FDW_EXEC_PAIMON_SCAN_H
#define PAIMON_FDW_EXEC_PAIMON_SCAN_H

#include "fdw/exec/key_collector.h"
#include "fdw/exec/rescan_index.h"
#include "fdw/foreign/binding.h"
#include "read/scan.h"

#include "foreign/fdwapi.h"

typedef struct ScanColumn
{
	AttrNumber attribute;
	TypedField typed;
	int index; /* among the columns of a batch */
} ScanColumn;

typedef struct PaimonScan
{
	ForeignScanState *node;
	MemoryContext context; /* lasts as long as the node */
	Binding *binding;
	ScanSpec spec; /* in a parallel worker, its view is NULL until paimon_scan_bind() */
	ScanCounters counters;

	/*
	 * Row security or a security barrier hides rows from this user. EXPLAIN's counters and the
	 * paths in error messages would reveal something of those rows, so they are withheld.
	 */
	bool hides_rows;

	/* The output_count columns of SCAN_ATTRIBUTES, in that order; then those only filtered by. */
	ArrayOf(ScanColumn) columns;
	int output_count;

	List *operands;			   /* an ExprState for each of fdw_exprs */
	AttrNumber join_attribute; /* the column that join_keys filter */
	JoinKeys join_keys;

	MemoryContext pass_context; /* reset by a rescan */
	BatchSource *source;		/* NULL until the pass has begun */

	/* The splits come from the supplier if one is set. Otherwise each pass plans its own. */
	SplitSupplier supplier;
	void *supplier_argument;
	SplitArray splits; /* those of its own that are not read yet */

	/* An aggregate's hook, or NULL. It returns true if the split need not be read. */
	bool (*answer_from_metadata)(struct PaimonScan *scan, const Split *split);

	/* For a scan that is repeated with other parameters. See fdw/exec/rescan_index.h. */
	int64 pass_count;
	List *fixed_conditions;	   /* the conditions that no rescan changes */
	int key_column;			   /* the batch column that rescans look up, or NO_KEY_COLUMN */
	RescanIndex *rescan_index; /* NULL until it is worth building */
} PaimonScan;

/* The PaimonScan must be zeroed, and be the first member of the node's fdw_state. */
extern void paimon_scan_begin(PaimonScan *scan, ForeignScanState *node);

/* NULL if the scan does not read that column. */
extern const ScanColumn *paimon_scan_column(const PaimonScan *scan, AttrNumber attribute);

/* Stores the output columns of one row in a slot of the table's own shape. */
extern void paimon_scan_fill_slot(const PaimonScan *scan, Batch *batch, int row,
								  TupleTableSlot *slot);

/* The next batch, which has selected rows and is valid until the next call; or NULL at the end. */
extern Batch *paimon_scan_next(PaimonScan *scan);

extern void paimon_scan_restart(PaimonScan *scan);
extern void paimon_scan_end(PaimonScan *scan);

/* Binds the columns. paimon_scan_begin() does it, except in a worker, which has no view yet. */
extern void paimon_scan_bind(PaimonScan *scan, const TableView *view);

/* Evaluates the operands and plans the splits, for a leader to share out. */
extern SplitArray paimon_scan_plan(PaimonScan *scan);

#endif
