/* Primary-key tables: which files of a bucket have to be merged with each other. */
#ifndef PAIMON_READ_PLAN_SECTION_H
#define PAIMON_READ_PLAN_SECTION_H

#include "read/plan/split.h"

/* Appends splits whose key ranges ascend and do not overlap, unless the files need no merging. */
extern void plan_sections(const ScanSpec *spec, SegmentArray bucket, SplitArray *splits);

#endif
