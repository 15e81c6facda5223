/* Where Java leaves entries in the order of a hash table, they keep that of their arrival here. */
#include "read/merge/entry_collector.h"

#include "base/map.h"
#include "table/schema/options.h"
#include "vector/nested.h"

typedef enum CollectorKind
{
	COLLECT,
	MERGE_MAP,
	NESTED_UPDATE
} CollectorKind;

struct EntryCollector
{
	CollectorKind kind;
	const DataType *type;
	bool is_keyed;	  /* an entry replaces an earlier one with its key */
	bool *key_fields; /* for a nested-key, by field of the element; otherwise NULL */
	int64 limit;	  /* on entries */
	MemoryContext scratch;
	Bytes result;
};

typedef struct Entry
{
	Bytes items; /* data is NULL once it is retracted */
	Bytes key;
	struct Entry *next_with_key;
} Entry;

typedef ArrayOf(Entry *) EntryList;

/* Equal maps and variants can have different bytes. */
static bool
compares_by_bytes(const DataType *type)
{
	return type_find(type, TYPE_MAP) == NULL && type_find(type, TYPE_VARIANT) == NULL;
}

/* Returns false for what we do not implement. */
static bool
read_nested_options(EntryCollector *collector, const TableSchema *schema, const Field *field)
{
	const DataType *row = field->type.members.items[0].type;
	StringArray key =
		string_split(field_option_string(schema, field, OPTION_FIELDS_NESTED_KEY), ',');
	const char *strategy = field_option_key(field, OPTION_FIELDS_NESTED_KEY_NULL_STRATEGY);
	const char *sequence = field_option_key(field, OPTION_FIELDS_NESTED_SEQUENCE_FIELD);
	int found = 0;

	if (field_option_string(schema, field, OPTION_FIELDS_NESTED_SEQUENCE_FIELD) != NULL)
		fail_unsupported("merge", schema->origin->table, "its option \"%s\"", sequence);
	if (pg_strcasecmp(field_option_string(schema, field, OPTION_FIELDS_NESTED_KEY_NULL_STRATEGY),
					  "merge") != 0)
		fail_unsupported("merge", schema->origin->table, "its option \"%s\"", strategy);
	collector->limit = field_option_integer(schema, field, OPTION_FIELDS_COUNT_LIMIT);
	collector->is_keyed = key.count > 0;
	if (key.count == 0)
		return compares_by_bytes(row);
	collector->key_fields = palloc(row->members.count * sizeof(bool));
	for (int i = 0; i < row->members.count; i++)
	{
		collector->key_fields[i] = string_array_find(key, row->members.items[i].name) >= 0;
		found += collector->key_fields[i] && compares_by_bytes(row->members.items[i].type);
	}
	return found == key.count;
}

EntryCollector *
entry_collector_create(const TableSchema *schema, const Field *field, const char *function)
{
	const DataType *type = &field->type;
	const DataType *first = type->members.count > 0 ? type->members.items[0].type : NULL;
	EntryCollector collector = {.type = type, .limit = PG_INT32_MAX};

	if (first == NULL)
		return NULL;
	if (strcmp(function, "collect") == 0 && type->kind == TYPE_ARRAY && compares_by_bytes(first))
		collector.is_keyed = field_option_boolean(schema, field, OPTION_FIELDS_DISTINCT);
	else if (strcmp(function, "merge_map") == 0 && type->kind == TYPE_MAP &&
			 compares_by_bytes(first))
	{
		collector.kind = MERGE_MAP;
		collector.is_keyed = true;
	}
	else if (strcmp(function, "nested_update") == 0 && type->kind == TYPE_ARRAY &&
			 first->kind == TYPE_ROW && read_nested_options(&collector, schema, field))
		collector.kind = NESTED_UPDATE;
	else
		return NULL;
	collector.scratch = context_create("Paimon collected entries");
	return memcpy(palloc(sizeof(collector)), &collector, sizeof(collector));
}

void
entry_collector_reset(EntryCollector *collector)
{
	collector->result.data = NULL;
}

static Bytes
nested_key(const EntryCollector *collector, Bytes row)
{
	const DataType *type = collector->type->members.items[0].type;
	Cursor fields = cursor_over(row, NULL);
	uint8 *key = palloc(row.size);
	size_t size = 0;

	for (int i = 0; i < type->members.count; i++)
	{
		const uint8 *start = fields.next;

		nested_next(&fields, type->members.items[i].type->layout);
		if (!collector->key_fields[i])
			continue;
		memcpy(key + size, start, fields.next - start);
		size += fields.next - start;
	}
	return bytes_of(key, size);
}

static EntryList
split_entries(const EntryCollector *collector, Value value)
{
	Cursor items = cursor_over(value.bytes, NULL);
	EntryList entries = {0};

	CHECK_FOR_INTERRUPTS();
	while (!value.is_null && cursor_remaining(&items) > 0)
	{
		const uint8 *start = items.next;
		Value first = nested_next(&items, collector->type->members.items[0].type->layout);
		Entry *entry;

		if (first.is_null && collector->kind == NESTED_UPDATE)
			continue;
		entry = palloc0(sizeof(Entry));
		entry->key = collector->key_fields != NULL ? nested_key(collector, first.bytes)
												   : bytes_of(start, items.next - start);
		if (collector->kind == MERGE_MAP)
			nested_next(&items, collector->type->members.items[1].type->layout);
		entry->items = bytes_of(start, items.next - start);
		array_push(entries, entry);
	}
	return entries;
}

/* Joins the entries into a value in the caller's context, and switches back to that context. */
static Value
finish(EntryCollector *collector, EntryList entries, MemoryContext caller)
{
	StringInfoData items;

	initStringInfo(&items);
	array_each(entry, entries)
		if (entry->items.data != NULL)
			append_bytes(&items, entry->items.data, entry->items.size);
	MemoryContextSwitchTo(caller);
	if (collector->result.data != NULL)
		pfree(unconstify(uint8 *, collector->result.data));
	collector->result = bytes_copy(bytes_of_buffer(&items));
	MemoryContextReset(collector->scratch);
	return (Value){.bytes = collector->result};
}

Value
entry_collector_add(EntryCollector *collector, Value state, Value input)
{
	MemoryContext caller;
	EntryList entries = {0};
	int64 room = collector->limit;
	Map *by_key;

	if (input.is_null && (state.is_null || collector->kind != COLLECT))
		return state;
	if (collector->kind == NESTED_UPDATE && !collector->is_keyed && !state.is_null)
	{
		/*
		 * Java's FieldNestedUpdateAgg counts NULL rows against the limit, although it drops them.
		 */
		for (Cursor rows = cursor_over(state.bytes, NULL); cursor_remaining(&rows) > 0; room--)
			nested_next(&rows, LAYOUT_BYTES);
		if (room <= 0)
			return state;
	}
	caller = MemoryContextSwitchTo(collector->scratch);
	by_key = collector->is_keyed ? map_create() : NULL;

	/* First the entries so far, which the limit never drops, and then the record's. */
	for (int side = 0; side < 2; side++)
	{
		EntryList more = split_entries(collector, side == 0 ? state : input);

		array_each(entry, more)
		{
			Entry *earlier = by_key != NULL ? map_get(by_key, entry->key) : NULL;

			if (earlier != NULL)
				earlier->items = entry->items;
			else if (side == 0 || room > 0)
			{
				room -= side == 1 || collector->is_keyed;
				array_push(entries, entry);
				if (by_key != NULL)
					map_put(by_key, entry->key, entry);
			}
		}
	}
	return finish(collector, entries, caller);
}

/* collect takes away one element for each retracted one, and the others all that match. */
Value
entry_collector_retract(EntryCollector *collector, Value state, Value input)
{
	MemoryContext caller;
	EntryList retracted;
	EntryList entries;
	Map *by_key;

	if (state.is_null || input.is_null)
		return state;
	caller = MemoryContextSwitchTo(collector->scratch);
	by_key = map_create();
	retracted = split_entries(collector, input);
	array_each(entry, retracted)
	{
		entry->next_with_key = map_get(by_key, entry->key);
		map_put(by_key, entry->key, entry);
	}
	entries = split_entries(collector, state);
	array_each(entry, entries)
	{
		const Entry *match = map_get(by_key, entry->key);

		if (match == NULL)
			continue;
		entry->items.data = NULL;
		if (collector->kind == COLLECT)
			map_put(by_key, entry->key, match->next_with_key);
	}
	return finish(collector, entries, caller);
}
