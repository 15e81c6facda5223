#include "fdw/plan/cost.h"

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"

/* Decoding and testing one value in a vector, as a share of cpu_operator_cost. */
#define VECTOR_COST_FACTOR 0.5

/*
 * How many times a correlated subquery is taken to run, which its own planning cannot know. Its
 * runs share the cost of reading the table, thanks to the rescan index.
 */
#define CORRELATED_SCANS 100

Cost
vector_cost(double rows, int columns)
{
	return rows * columns * cpu_operator_cost * VECTOR_COST_FACTOR;
}

Cost
reading_cost(const PaimonRelInfo *info, int columns)
{
	return vector_cost(info->scanned_rows, list_length(info->pushed) + columns) /
		   (info->is_correlated ? CORRELATED_SCANS : 1);
}

/* As costsize.c's get_parallel_divisor(). */
double
process_share(const PaimonRelInfo *info, bool parallel)
{
	return parallel ? 1 / (info->workers +
						   (parallel_leader_participation ? Max(1.0 - 0.3 * info->workers, 0) : 0))
					: 1;
}
