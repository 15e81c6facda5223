/*
 * Numbers the distinct combinations of some columns' values, from 0. Floats are compared by their
 * bits, so 0 and -0 are two groups here, which PostgreSQL's Finalize node merges.
 */
#ifndef PAIMON_COMPUTE_GROUPING_H
#define PAIMON_COMPUTE_GROUPING_H

#include "vector/batch.h"
#include "vector/value_set.h"

typedef struct Grouping Grouping;

/* It grows in the current context. With no columns, every row is in group 0. */
extern Grouping *grouping_create(IntegerArray columns);

/* Writes the group of each selected row, by its index in the selection. */
extern void grouping_assign(Grouping *grouping, Batch *batch, uint32 *groups);

/* Every group's number is below this, though not every such number need have had a row. */
extern uint32 grouping_size(const Grouping *grouping);

/* Writes a value for each column. */
extern void grouping_values(const Grouping *grouping, uint32 group, Value *values);

#endif
