/*
 * A plan node that passes on its child's rows, and adds each row's join key to a KeySketch for the
 * scan on the join's other side. See fdw/plan/join_filter.h.
 *
 * The scan is given the sketch only once every key is in it. A sketch may accept keys that were
 * never added, and so stays within a fixed size however many there are.
 */
#ifndef PAIMON_FDW_EXEC_KEY_COLLECTOR_H
#define PAIMON_FDW_EXEC_KEY_COLLECTOR_H

#include "vector/key_sketch.h"

#include "nodes/extensible.h"

#define COLLECTOR_NAME "Paimon Join Keys"

typedef enum EagerRead
{
	EAGER_READ_NEVER,
	EAGER_READ_IF_ALL_IS_FETCHED, /* only the executor's caller knows whether it stops early */
	EAGER_READ_ALWAYS
} EagerRead;

/* In CustomScan.custom_private, as Integers. A path's list has the key after them. */
typedef enum CollectorPrivate
{
	COLLECTOR_PARAMETER,
	COLLECTOR_EAGER_READ,
	COLLECTOR_MAX_ROWS,
	COLLECTOR_KEY
} CollectorPrivate;

/* The scan owns this, and leaves its address in an executor parameter. */
typedef struct JoinKeys
{
	const DataType *type;	 /* of the scan's column; NULL if it cannot be filtered */
	const KeySketch *sketch; /* NULL until every key is in it */
} JoinKeys;

extern const CustomScanMethods collector_scan_methods;

extern void register_key_collector(void);

#endif
