/* Tests a scan's filter against what manifests say about files. */
#ifndef PAIMON_READ_PLAN_PRUNE_H
#define PAIMON_READ_PLAN_PRUNE_H

#include "read/plan/split.h"

typedef struct Pruner Pruner;

extern Pruner *pruner_create(const ScanSpec *spec);

/*
 * Can the file's bucket hold a wanted key, given the bucket count that the file was written with?
 */
extern bool bucket_may_match(const Pruner *pruner, const ManifestEntry *entry);

/*
 * Takes out the segments of buckets that cannot hold the wanted keys. They are in order of bucket.
 */
extern void prune_dynamic_buckets(const Pruner *pruner, const PartitionState *partition,
								  SegmentArray *segments);

/*
 * Can the file hold a wanted primary key? If not, it may be left out even of a merge: it has no
 * record of any row that passes.
 */
extern bool keys_may_match(Pruner *pruner, const ManifestEntry *entry);

/* Can any row of the segment pass, by the statistics of all filtered columns? */
extern bool segment_may_match(Pruner *pruner, const Segment *segment);

/* Do the statistics prove that every row of the segment passes? */
extern bool segment_must_match(Pruner *pruner, const Segment *segment);

extern ColumnStats segment_stats(const Pruner *pruner, const Segment *segment, const Field *field);

#endif
