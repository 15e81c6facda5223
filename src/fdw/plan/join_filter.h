/*
 * Join filters: hash joins in which our scan skips the rows that the join would reject.
 *
 * The join stays PostgreSQL's. A key collector (fdw/exec/key_collector.h) on its other side adds
 * each join key to a KeySketch. The scan takes the sketch as one more condition, which also prunes
 * partitions, buckets, files and pages. The two nodes meet through an executor parameter.
 *
 * If the scan probes, the hashed side supplies the keys. If the scan is hashed, the probing side
 * must be read first and held back, where fdw/plan/eager_read.h allows that.
 *
 * What must stay true:
 * - Only a side whose unmatched rows the join drops may be filtered.
 * - The filter is optional. It may let rows through that have no match, and a scan that starts
 *   before the sketch is complete reads everything. So the order in which the join starts its sides
 *   matters only for speed.
 * - Rows that were filtered by one set of keys are never kept, in a hash table or otherwise, for a
 *   rescan that has other keys.
 */
#ifndef PAIMON_FDW_PLAN_JOIN_FILTER_H
#define PAIMON_FDW_PLAN_JOIN_FILTER_H

#include "base/base.h"

extern void install_join_filter(void);

#endif
