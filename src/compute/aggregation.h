/* Counts, sums and extremes of expressions, by group. */
#ifndef PAIMON_COMPUTE_AGGREGATION_H
#define PAIMON_COMPUTE_AGGREGATION_H

#include "compute/expression.h"
#include "compute/grouping.h"

/* Every measure also counts the values that are not NULL. Reals are added in the order of their
 * rows. */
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
	IntegerArray keys; /* columns */
	Program program;
	ArrayOf(Measure) measures;

	MemoryContext context; /* of the groups */
	Grouping *grouping;
	uint32 capacity;
	int64 *row_counts;	   /* by group */
	MeasureState **states; /* by measure, then by group */
	int64 total_rows;
} Aggregation;

/* Returns the measure's place. Equal measures are kept once. */
extern int aggregation_measure(Aggregation *aggregation, MeasureKind kind, const Expression *input);

/* Forgets all groups. It must also be called before the first batch. */
extern void aggregation_clear(Aggregation *aggregation);

/* Returns false, and adds nothing, if the batch has to be left to PostgreSQL. */
extern bool aggregation_add_batch(Aggregation *aggregation, Batch *batch);

/* Without keys: adds rows of which only exact statistics are known, given for each measure. */
extern void aggregation_add_summary(Aggregation *aggregation, int64 row_count,
									const ColumnStats *stats);

/* Must the groups be emitted before another batch is added? */
extern bool aggregation_is_full(const Aggregation *aggregation, size_t memory_limit);

#endif
