/*
 * A plan node that notes a key of each row that goes by in a sketch, for a scan to filter by. The
 * sketch only has to never lose a key, and so stays within work_mem however many there are.
 */
#ifndef PAIMON_FDW_KEY_COLLECTOR_H
#define PAIMON_FDW_KEY_COLLECTOR_H

#include "vector/key_sketch.h"

#include "nodes/pathnodes.h"

/* The scan owns this, and leaves its address in an executor parameter. */
typedef struct JoinKeys
{
	const DataType *type;	 /* of the scan's column; NULL if it cannot be filtered */
	const KeySketch *sketch; /* NULL until every key is in it */
} JoinKeys;

typedef enum CollectingOrder
{
	KEYS_AFTER_ROWS, /* rows pass at once, and the sketch is ready after the last */
	KEYS_BEFORE_ROWS /* all rows are held back until it is ready */
} CollectingOrder;

extern Path *create_collector_path(Path *child, Expr *key, int parameter, CollectingOrder order);
extern void register_key_collector(void);

#endif
