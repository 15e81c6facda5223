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
 * These take the state so far, at first NULL or any record's value, and return the next. A state
 * may stand for what the aggregator keeps, and borrow from the inputs, until aggregator_finish().
 * aggregator_add_older() is for a record that its sequence group finds older.
 */
extern Value aggregator_add(Aggregator *aggregator, Value state, Value input);
extern Value aggregator_add_older(Aggregator *aggregator, Value state, Value input);
extern Value aggregator_retract(const Aggregator *aggregator, Value state, Value input);

/* The value of a state. Its bytes may be in the current context. */
extern Value aggregator_finish(Aggregator *aggregator, Value state);

/* Fails for a value that is about to be written, if every later merge of it would. */
extern void aggregator_check_input(Aggregator *aggregator, Value input);

#endif
