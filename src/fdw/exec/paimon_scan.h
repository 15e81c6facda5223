/* The batches of a foreign table for one plan node: its snapshot, its filter and its splits. */
#ifndef PAIMON_FDW_EXEC_PAIMON_SCAN_H
#define PAIMON_FDW_EXEC_PAIMON_SCAN_H

#include "fdw/exec/key_collector.h"
#include "fdw/exec/rescan_index.h"
#include "fdw/foreign/binding.h"

#include "foreign/fdwapi.h"

typedef struct ScanColumn
{
	AttrNumber attribute;
	TypedField typed;
	int place; /* in the batches */
} ScanColumn;

typedef struct ParallelScan ParallelScan;

typedef struct PaimonScan
{
	ForeignScanState *node;
	MemoryContext context;
	Binding *binding;
	ScanSpec spec; /* in a parallel worker, its view is NULL until the leader has told it */
	ScanCounters counters;

	/* From this user, by a policy or a barrier. Counters and files' paths would tell of them. */
	bool hides_rows;

	/* First those of SCAN_ATTRIBUTES, in that order. */
	ArrayOf(ScanColumn) columns;
	int output_count;

	List *operands;
	AttrNumber join_attribute;
	JoinKeys join_keys;

	MemoryContext run_context; /* reset by a rescan */
	BatchSource *source;	   /* NULL until the first batch */

	SplitArray splits; /* those not read yet, unless they are shared */

	/* May deal with a split in another way, and then returns true. The pointer may be NULL. */
	bool (*absorb)(struct PaimonScan *paimon, const Split *split);

	int64 run_count;
	List *steady_conditions; /* that are the same in every run */
	int key_column;			 /* that one of the others equates; or NO_KEY_COLUMN */
	RescanIndex *index;		 /* NULL until it pays */

	ParallelScan *shared; /* NULL unless processes share the splits */
	dsa_area *area;
} PaimonScan;

/* The feed must be the first member of the node's fdw_state. */
extern void paimon_scan_begin(PaimonScan *paimon, ForeignScanState *node);

extern const ScanColumn *scan_column(const PaimonScan *paimon, AttrNumber attribute);

/* Stores the output columns of one row in a slot of the table's own shape. */
extern void paimon_scan_fill_slot(const PaimonScan *paimon, Batch *batch, int row,
								  TupleTableSlot *slot);

extern Batch *paimon_scan_next(PaimonScan *paimon);
extern void paimon_scan_restart(PaimonScan *paimon);
extern void paimon_scan_end(PaimonScan *paimon);
extern void paimon_scan_explain(const PaimonScan *paimon, ExplainState *explain);

/* For fdw/exec/parallel_scan.c. */
extern void paimon_scan_bind(PaimonScan *paimon, const TableView *view);
extern SplitArray paimon_scan_plan(PaimonScan *paimon);
extern const Split *paimon_scan_claim_split(const PaimonScan *paimon);
extern void add_parallel_callbacks(FdwRoutine *routine);

#endif
