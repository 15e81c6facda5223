/* The states of partial aggregates, in the form in which PostgreSQL's Finalize node takes them. */
#ifndef PAIMON_FDW_EXEC_PARTIAL_STATE_H
#define PAIMON_FDW_EXEC_PARTIAL_STATE_H

#include "compute/aggregation.h"
#include "fdw/datum/datum.h"

#include "nodes/execnodes.h"

typedef struct StateMaker StateMaker;

/*
 * States are allocated in the context's per-tuple memory, which must be current when they are made.
 */
extern StateMaker *state_maker_create(const Aggref *aggregate, ExprContext *context);

/* Of the one row in the context's scan tuple, computed by PostgreSQL itself. */
extern NullableDatum state_of_row(const StateMaker *maker);

/* Of a group with this many values. The column gives an extreme its type and its name in errors. */
extern NullableDatum state_of_measure(const StateMaker *maker, const Measure *measure,
									  const MeasureState *state, int64 count,
									  const TypedField *column);

#endif
