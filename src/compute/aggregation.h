/*
 * Counts, sums, minimums and maximums of expressions, by group.
 *
 * A measure is one such result, which several of a query's aggregates can share: sum(x) and avg(x)
 * of an integer do. Nothing is spilled. The caller takes the groups away when they are full.
 */
#ifndef PAIMON_COMPUTE_AGGREGATION_H
#define PAIMON_COMPUTE_AGGREGATION_H

#include "compute/expression.h"
#include "compute/grouping.h"

/*
 * Every measure also counts its NULLs. Floats are added in the order of their rows, as PostgreSQL
 * adds them, since the rounding depends on it. The code relies on the order of these names.
 */
typedef enum MeasureKind
{
	MEASURE_COUNT,
	MEASURE_SUM,	   /* of whole numbers */
	MEASURE_FLOAT_SUM, /* rounded to single precision at each step */
	MEASURE_DOUBLE_SUM,
	MEASURE_MOMENTS, /* as PostgreSQL's float8_accum() keeps them */
	MEASURE_MIN,
	MEASURE_MAX
} MeasureKind;

typedef struct Measure
{
	MeasureKind kind;
	const Expression *input;
} Measure;

typedef struct MeasureState
{
	union
	{
		int128 sum;
		Value extreme; /* in the input's layout; whole numbers as LAYOUT_WIDE */
		struct
		{
			double real_sum;
			double squares;
			int64 real_count;
		};
	};
	int64 null_count;
} MeasureState;

typedef struct Aggregation
{
	IntegerArray keys; /* the batch columns to group by */
	Program program;
	ArrayOf(Measure) measures;

	MemoryContext context; /* of the groups */
	Grouping *grouping;
	uint32 capacity;
	int64 *row_counts;	   /* by group */
	MeasureState **states; /* by measure, then by group */
	int64 total_rows;
} Aggregation;

/* Returns the measure's index. Equal measures are kept once. */
extern int aggregation_measure(Aggregation *aggregation, MeasureKind kind, const Expression *input);

/* Forgets all groups. It must also be called before the first batch. */
extern void aggregation_clear(Aggregation *aggregation);

/* Returns false, and adds no row, if it declines the batch. See compute/expression.h. */
extern bool aggregation_add_batch(Aggregation *aggregation, Batch *batch);

/* Without keys: adds rows of which only exact statistics are known, given for each measure. */
extern void aggregation_add_summary(Aggregation *aggregation, int64 row_count,
									const ColumnStats *stats);

/* Must the groups be emitted before another batch is added? */
extern bool aggregation_is_full(const Aggregation *aggregation, size_t memory_limit);

#endif
