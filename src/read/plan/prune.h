/* Tests a scan's filter against what manifests say about files. */
#ifndef PAIMON_READ_PLAN_PRUNE_H
#define PAIMON_READ_PLAN_PRUNE_H

#include "read/plan/split.h"

typedef struct Pruner Pruner;

extern Pruner *pruner_create(const ScanSpec *spec);

/* Can the file's bucket hold a wanted key, under the count that this file was hashed with? */
extern bool bucket_may_match(const Pruner *pruner, const ManifestEntry *entry);

/* Can the file hold a wanted primary key? This alone is safe to ask before a merge. */
extern bool keys_may_match(Pruner *pruner, const ManifestEntry *entry);

extern bool segment_may_match(Pruner *pruner, const Segment *segment);

/* Does every row of the segment pass? */
extern bool segment_must_match(Pruner *pruner, const Segment *segment);

extern ColumnStats segment_stats(const Pruner *pruner, const Segment *segment, const Field *field);

#endif
