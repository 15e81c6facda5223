#include "read/merge/sketch_collector.h"

struct SketchCollector
{
	const UnionMethods *methods;
	Origin origin;
	MemoryContext context; /* of the open union */
	void *open;
};

SketchCollector *
sketch_collector_create(const TableSchema *schema, const Field *field, const UnionMethods *methods)
{
	SketchCollector *collector = palloc(sizeof(SketchCollector));

	*collector = (SketchCollector){.methods = methods,
								   .origin = {schema->origin->table, .column = field->name},
								   .context = context_create("Paimon united sketches")};
	return collector;
}

/* The state that stands for the open union points to the collector. */
static bool
is_open(const SketchCollector *collector, Value state)
{
	return !state.is_null && state.bytes.data == (const uint8 *) collector;
}

static void
add_value(SketchCollector *collector, Bytes value, const Origin *origin, bool is_older)
{
	MemoryContext caller = MemoryContextSwitchTo(collector->context);
	Cursor cursor = cursor_over(value, origin);

	collector->methods->add(collector->open, &cursor, is_older);
	MemoryContextSwitchTo(caller);
}

static void
open_union(SketchCollector *collector, Bytes first, const Origin *origin)
{
	MemoryContextReset(collector->context);
	collector->open = MemoryContextAllocZero(collector->context, collector->methods->size);
	add_value(collector, first, origin, false);
}

Value
sketch_collector_add(SketchCollector *collector, Value state, Value input, bool is_older)
{
	if (state.is_null || input.is_null)
		return state.is_null ? input : state;
	if (!is_open(collector, state))
		open_union(collector, state.bytes, &collector->origin);
	add_value(collector, input.bytes, &collector->origin, is_older);
	return (Value){.bytes = bytes_of(collector, 0)};
}

Value
sketch_collector_finish(SketchCollector *collector, Value state)
{
	MemoryContext caller;
	StringInfoData result;

	if (!is_open(collector, state))
		return state;
	caller = MemoryContextSwitchTo(collector->context);
	initStringInfo(&result);
	collector->methods->write(collector->open, &result);
	MemoryContextSwitchTo(caller);
	state.bytes = bytes_copy(bytes_of_buffer(&result));
	MemoryContextReset(collector->context);
	return state;
}

void
sketch_collector_check_input(SketchCollector *collector, Bytes input)
{
	Origin origin = collector->origin;

	origin.is_input = true;
	open_union(collector, input, &origin);
}
