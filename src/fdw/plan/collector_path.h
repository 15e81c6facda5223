/* Paths for the node in fdw/exec/key_collector.h. */
#ifndef PAIMON_FDW_PLAN_COLLECTOR_PATH_H
#define PAIMON_FDW_PLAN_COLLECTOR_PATH_H

#include "fdw/exec/key_collector.h"

#include "nodes/pathnodes.h"

/* For a join's hashed side. Rows pass on at once, and the sketch is ready after the last. */
extern Path *create_collector_path(Path *child, Expr *key, int parameter);

/*
 * Reads all of the child's rows, so that the sketch is ready before the first passes on. If there
 * are more than max_rows, or eager_read turns out to forbid it, they pass on without a sketch.
 */
extern Path *create_holding_collector_path(Path *child, Expr *key, int parameter,
										   EagerRead eager_read, double max_rows);

#endif
