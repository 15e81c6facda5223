/* Gathers exact statistics over the rows of a column. */
#ifndef PAIMON_VECTOR_STATS_BUILDER_H
#define PAIMON_VECTOR_STATS_BUILDER_H

#include "vector/batch.h"

typedef struct StatsBuilder
{
	Layout layout;
	int64 row_count;
	int64 null_count;
	Value min; /* in Paimon's order; NULL while there is no value, as is max */
	Value max;
	Scratch min_bytes;
	Scratch max_bytes;
} StatsBuilder;

extern void stats_builder_init(StatsBuilder *builder, Layout layout);
extern void stats_builder_reset(StatsBuilder *builder);

/* Takes values that are not NULL, laid out as a vector's cells. The caller counts the rows. */
extern void stats_builder_add_bounds(StatsBuilder *builder, const void *cells, int count);
extern void stats_builder_add_value(StatsBuilder *builder, const Value *value);
extern void stats_builder_merge(StatsBuilder *builder, const StatsBuilder *other);

/* Readers disagree about where NaN sorts, so a column that has one gets no bounds. */
extern ColumnStats stats_builder_finish(const StatsBuilder *builder);

/*
 * Shortens a lower or upper bound to this many characters (or, for binary, bytes), so that it still
 * is one, as Java's TruncateSimpleColStatsCollector does. NULL if no such upper bound exists.
 */
extern Value truncate_bound(Value bound, const DataType *type, int length, bool upper);

#endif
