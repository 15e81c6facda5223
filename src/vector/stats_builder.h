/* Gathers exact statistics over the rows of a column. */
#ifndef PAIMON_VECTOR_STATS_BUILDER_H
#define PAIMON_VECTOR_STATS_BUILDER_H

#include "vector/batch.h"

typedef struct Tally
{
	Layout layout;
	int64 row_count;
	int64 null_count;
	Value min; /* in Paimon's order; NULL while there is no value, as is max */
	Value max;
	Scratch min_bytes;
	Scratch max_bytes;
} Tally;

extern void tally_init(Tally *tally, Layout layout);
extern void tally_reset(Tally *tally);

/* Takes values that are not NULL, laid out as a vector's cells. The caller counts the rows. */
extern void tally_add_bounds(Tally *tally, const void *cells, int count);
extern void tally_add_value(Tally *tally, const Value *value);
extern void tally_merge(Tally *tally, const Tally *other);

/* Readers disagree about where NaN sorts, so a column that has one gets no bounds. */
extern ColumnStats tally_stats(const Tally *tally);

/* A lower or upper bound for a string of at most this many characters (or, for binary, bytes). */
extern Value truncate_bound(Value bound, const DataType *type, int length, bool upper);

#endif
