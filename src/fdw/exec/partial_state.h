/*
 * Makes the transition states of PostgreSQL's aggregates, serialized as its Finalize node expects.
 *
 * A state of type internal has a private format. We have the aggregate's own transition and
 * serialization functions make one, so that we need know almost nothing of that format.
 */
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

/* The state after the one row in the context's scan tuple, computed by PostgreSQL itself. */
extern NullableDatum state_of_row(const StateMaker *maker);

/*
 * The state of a group that has count values other than NULL. If the argument is a plain column,
 * that gives a minimum or maximum its type, and its name in errors; otherwise it is NULL.
 */
extern NullableDatum state_of_measure(const StateMaker *maker, const Measure *measure,
									  const MeasureState *state, int64 count,
									  const TypedField *column);

#endif
