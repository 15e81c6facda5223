/*
 * A plan node that notes a key of each row that goes by in a sketch, for a scan to filter by. The
 * sketch only has to never lose a key, and so stays within work_mem however many there are.
 */
#ifndef PAIMON_FDW_EXEC_KEY_COLLECTOR_H
#define PAIMON_FDW_EXEC_KEY_COLLECTOR_H

#include "fdw/plan/read_ahead.h"
#include "vector/key_sketch.h"

#include "nodes/pathnodes.h"

/* The scan owns this, and leaves its address in an executor parameter. */
typedef struct JoinKeys
{
	const DataType *type;	 /* of the scan's column; NULL if it cannot be filtered */
	const KeySketch *sketch; /* NULL until every key is in it */
} JoinKeys;

/* Rows pass at once, and the sketch is ready after the last. */
extern Path *create_collector_path(Path *child, Expr *key, int parameter);

/*
 * All rows are held back until the sketch is ready. If there are more than max_rows, or read_ahead
 * turns out to forbid it, they pass on and there is no sketch.
 */
extern Path *create_holding_collector_path(Path *child, Expr *key, int parameter,
										   ReadAhead read_ahead, double max_rows);

extern void register_key_collector(void);

#endif
