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

#define KEY_COLLECTOR_NAME "Paimon Join Keys"

/*
 * May the collector read all of its child's rows before it yields one? See fdw/plan/eager_read.h.
 */
typedef enum EagerRead
{
	EAGER_READ_NEVER,
	EAGER_READ_IF_ALL_IS_FETCHED, /* only ExecutorRun() is told whether the caller stops early */
	EAGER_READ_ALWAYS
} EagerRead;

/* In CustomScan.custom_private, as Integers. A path's list has the key after them. */
typedef enum CollectorPrivate
{
	COLLECTOR_PARAMETER, /* the executor parameter that has the address of the JoinKeys */
	COLLECTOR_EAGER_READ,
	COLLECTOR_MAX_ROWS, /* that it holds back before it gives up */
	COLLECTOR_KEY
} CollectorPrivate;

/* Where the collector hands its sketch to the scan, which owns this struct. */
typedef struct JoinKeys
{
	const DataType *type;	 /* of the scan's column; NULL if it cannot be filtered */
	const KeySketch *sketch; /* NULL until every key is in it */
} JoinKeys;

extern const CustomScanMethods key_collector_scan_methods;

/* Call it once, when the library is loaded. */
extern void register_key_collector(void);

#endif
