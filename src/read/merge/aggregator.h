/* Paimon's aggregate functions for one column, as the merge engines use them. */
#ifndef PAIMON_READ_MERGE_AGGREGATOR_H
#define PAIMON_READ_MERGE_AGGREGATOR_H

#include "table/schema/schema.h"
#include "vector/value.h"

typedef struct Aggregator Aggregator;

/* Fails, by name, for a function that we lack. */
extern Aggregator *aggregator_create(const TableSchema *schema, const Field *field,
									 const char *function);

/* Can an earlier value matter after one that is not NULL? */
extern bool aggregator_accumulates(const Aggregator *aggregator);

/* Unless the column has "ignore-retract". */
extern bool rejects_retractions(const char *function);

/* Starts on a new key. */
extern void aggregator_reset(Aggregator *aggregator);

/* Strings that these make are in the current context. */
extern Value aggregator_add(Aggregator *aggregator, Value sum, Value input);
extern Value aggregator_add_older(Aggregator *aggregator, Value sum, Value input);
extern Value aggregator_retract(const Aggregator *aggregator, Value sum, Value input);

#endif
