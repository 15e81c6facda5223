/*
 * A hash set of values, none NULL. They are numbered from 0 in the order in which they were added.
 * Floats are compared by their bits.
 */
#ifndef PAIMON_VECTOR_VALUE_SET_H
#define PAIMON_VECTOR_VALUE_SET_H

#include "base/array.h"
#include "vector/value.h"

typedef struct ValueSetSlot
{
	uint32 hash;
	uint32 number_plus_one; /* 0 if the slot is free */
} ValueSetSlot;

typedef struct ValueSet
{
	MemoryContext context;
	Layout layout;
	ArrayOf(Value) values;
	uint32 mask;
	ValueSetSlot *slots;
} ValueSet;

extern ValueSet *value_set_create(Layout layout);

/* Copies the value if it is new. Returns its number. */
extern uint32 value_set_add(ValueSet *set, const Value *value);
extern bool value_set_contains(const ValueSet *set, const Value *value);

#endif
