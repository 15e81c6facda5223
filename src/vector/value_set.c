#include "vector/value_set.h"

#define INITIAL_SLOTS 16

ValueSet *
value_set_create(Layout layout)
{
	ValueSet *set = palloc0(sizeof(ValueSet));

	set->context = CurrentMemoryContext;
	set->layout = layout;
	set->mask = INITIAL_SLOTS - 1;
	set->slots = palloc0(INITIAL_SLOTS * sizeof(ValueSetSlot));
	return set;
}

static inline bool
identical(Layout layout, const Value *a, const Value *b)
{
	if (layout == LAYOUT_BYTES)
		return bytes_equal(a->bytes, b->bytes);
	return layout == LAYOUT_WIDE ? a->wide == b->wide : a->integer == b->integer;
}

/* The slot that holds the value, or the free one where it belongs. */
static inline ValueSetSlot *
find_slot(const ValueSet *set, const Value *value, uint32 hash)
{
	for (uint32 at = hash;; at++)
	{
		ValueSetSlot *slot = &set->slots[at & set->mask];

		if (slot->number_plus_one == 0 ||
			(slot->hash == hash &&
			 identical(set->layout, &set->values.items[slot->number_plus_one - 1], value)))
			return slot;
	}
}

static void
double_slots(ValueSet *set)
{
	uint32 mask = set->mask * 2 + 1;
	ValueSetSlot *slots = palloc_extended(((size_t) mask + 1) * sizeof(ValueSetSlot),
										  MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);

	for (uint32 old = 0; old <= set->mask; old++)
	{
		uint32 at = set->slots[old].hash;

		if (set->slots[old].number_plus_one == 0)
			continue;
		while (slots[at & mask].number_plus_one != 0)
			at++;
		slots[at & mask] = set->slots[old];
	}
	pfree(set->slots);
	set->slots = slots;
	set->mask = mask;
}

uint32
value_set_add(ValueSet *set, const Value *value)
{
	uint32 hash = (uint32) value_hash(set->layout, value);
	ValueSetSlot *slot = find_slot(set, value, hash);
	MemoryContext caller;

	if (slot->number_plus_one != 0)
		return slot->number_plus_one - 1;

	caller = MemoryContextSwitchTo(set->context);
	array_push(set->values, value_copy(set->layout, *value));
	*slot = (ValueSetSlot){hash, set->values.count};
	if ((uint32) set->values.count > set->mask / 2)
		double_slots(set);
	MemoryContextSwitchTo(caller);
	return set->values.count - 1;
}

bool
value_set_contains(const ValueSet *set, const Value *value)
{
	return find_slot(set, value, (uint32) value_hash(set->layout, value))->number_plus_one != 0;
}
