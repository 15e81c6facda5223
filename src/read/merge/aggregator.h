/*
 * Paimon's aggregate functions, by which a merge engine combines one column's values for a key.
 * Each follows a subclass of Java's FieldAggregator, such as FieldSumAgg.
 */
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

/* Is a retraction an error for this function, unless the column has "ignore-retract"? */
extern bool rejects_retractions(const char *function);

/* Starts on a new key. */
extern void aggregator_reset(Aggregator *aggregator);

/*
 * These take the value so far and a record's, and return the new value, whose bytes may be in the
 * current context. aggregator_add_older() is for a record that its sequence group finds older.
 */
extern Value aggregator_add(Aggregator *aggregator, Value state, Value input);
extern Value aggregator_add_older(Aggregator *aggregator, Value state, Value input);
extern Value aggregator_retract(const Aggregator *aggregator, Value state, Value input);

#endif
