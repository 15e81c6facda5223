/* Where Java leaves entries in the order of a hash table, they keep that of their arrival here. */
#include "read/merge/entry_collector.h"

#include "base/map.h"
#include "table/schema/options.h"
#include "vector/nested.h"

/* What becomes of a row that has NULL in its nested-key. */
typedef enum NullKeys
{
	NULL_KEYS_MERGE,
	NULL_KEYS_IGNORE,
	NULL_KEYS_ERROR
} NullKeys;

typedef struct Entry
{
	Bytes items; /* data is NULL once it is removed */
	Bytes key;
	struct Entry *next_with_key; /* among those of a retraction */
} Entry;

typedef ArrayOf(Entry *) EntryList;

typedef struct Collection
{
	EntryList front; /* those that older records brought, the last first */
	EntryList back;
	Map *by_key; /* NULL unless an entry replaces an earlier one with its key */
	int64 count;
	EntryList timeless; /* for MERGE_MAP_BY_TIME: those that may lack a time, or a row */
} Collection;

struct EntryCollector
{
	CollectorKind kind;
	const char *table;
	const Field *field;
	const DataType *row; /* an array's element or a map's value */
	bool is_keyed;
	bool *key_fields; /* for a nested-key, by field of the row; otherwise NULL */
	NullKeys null_keys;
	int time_field;
	int64 limit; /* on entries */

	MemoryContext context; /* of the open collection */
	Collection open;
	Bytes result; /* the last one for this key, which the next frees */
};

/* Equal maps and variants can have different bytes. */
static bool
compares_by_bytes(const DataType *type)
{
	return type_find(type, TYPE_MAP) == NULL && type_find(type, TYPE_VARIANT) == NULL;
}

static NullKeys
read_null_keys(const TableSchema *schema, const Field *field)
{
	static const char *const names[] = {"merge", "ignore", "error"};
	const TableOptionId id = OPTION_FIELDS_NESTED_KEY_NULL_STRATEGY;

	for (size_t i = 0; i < lengthof(names); i++)
		if (pg_strcasecmp(field_option_string(schema, field, id), names[i]) == 0)
			return i;
	fail_bad_option(schema, field_option_key(field, id), "merge, ignore or error");
}

/* These return false for what we do not implement. */
static bool
read_nested_options(EntryCollector *collector, const TableSchema *schema, const Field *field)
{
	const DataType *row = collector->row;
	StringArray key =
		string_split(field_option_string(schema, field, OPTION_FIELDS_NESTED_KEY), ',');
	int found = 0;

	if (collector->kind == NESTED_UPDATE)
	{
		if (field_option_string(schema, field, OPTION_FIELDS_NESTED_SEQUENCE_FIELD) != NULL)
			fail_unsupported("merge", schema->origin->table, "its option \"%s\"",
							 field_option_key(field, OPTION_FIELDS_NESTED_SEQUENCE_FIELD));
		collector->limit = field_option_integer(schema, field, OPTION_FIELDS_COUNT_LIMIT);
	}
	collector->null_keys = read_null_keys(schema, field);
	collector->is_keyed = key.count > 0;
	if (key.count == 0)
		return collector->kind == NESTED_UPDATE && compares_by_bytes(row);
	collector->key_fields = palloc(row->members.count * sizeof(bool));
	for (int i = 0; i < row->members.count; i++)
	{
		collector->key_fields[i] = string_array_find(key, row->members.items[i].name) >= 0;
		found += collector->key_fields[i] && compares_by_bytes(row->members.items[i].type);
	}
	return found == key.count;
}

static bool
read_time_field(EntryCollector *collector, const TableSchema *schema, const Field *field)
{
	const char *name = field_option_verbatim(schema, field, OPTION_FIELDS_TS_FIELD);
	const DataType *row = collector->row;

	for (int i = row->members.count - 1; i >= 0; i--)
		if (name == NULL || strcmp(name, row->members.items[i].name) == 0)
		{
			collector->time_field = i;
			return row->members.count >= 2 && type_is_string(row->members.items[i].type);
		}
	return false;
}

static bool
read_options(EntryCollector *collector, const TableSchema *schema, const Field *field)
{
	const DataType *first = field->type.members.items[0].type;

	collector->row = array_last(field->type.members).type;
	switch (collector->kind)
	{
		case COLLECT:
			collector->is_keyed = field_option_boolean(schema, field, OPTION_FIELDS_DISTINCT);
			return compares_by_bytes(first);
		case MERGE_MAP:
			return compares_by_bytes(first);
		case MERGE_MAP_BY_TIME:
			return compares_by_bytes(first) && collector->row->kind == TYPE_ROW &&
				   read_time_field(collector, schema, field);
		default:
			return first->kind == TYPE_ROW && read_nested_options(collector, schema, field);
	}
}

static bool
merges_maps(const EntryCollector *collector)
{
	return collector->kind == MERGE_MAP || collector->kind == MERGE_MAP_BY_TIME;
}

EntryCollector *
entry_collector_create(const TableSchema *schema, const Field *field, CollectorKind kind)
{
	EntryCollector collector = {kind, schema->origin->table, field, .is_keyed = true,
								.limit = PG_INT32_MAX};

	if (field->type.kind != (merges_maps(&collector) ? TYPE_MAP : TYPE_ARRAY) ||
		!read_options(&collector, schema, field))
		return NULL;
	collector.context = context_create("Paimon collected entries");
	return memcpy(palloc(sizeof(collector)), &collector, sizeof(collector));
}

void
entry_collector_reset(EntryCollector *collector)
{
	collector->result.data = NULL;
}

/* Its data is NULL if the row is to be left out. */
static Bytes
nested_key(const EntryCollector *collector, Bytes row)
{
	Cursor fields = cursor_over(row, NULL);
	uint8 *key = palloc(row.size);
	bool has_null = false;
	size_t size = 0;

	for (int i = 0; i < collector->row->members.count; i++)
	{
		const uint8 *start = fields.next;
		Value value = nested_next(&fields, collector->row->members.items[i].type->layout);

		if (!collector->key_fields[i])
			continue;
		has_null |= value.is_null;
		memcpy(key + size, start, fields.next - start);
		size += fields.next - start;
	}
	if (has_null && collector->null_keys == NULL_KEYS_ERROR)
		ereport(
			ERROR, errcode(ERRCODE_NOT_NULL_VIOLATION),
			errmsg("null value in the nested-key of column \"%s\" of Paimon table \"%s\"",
				   collector->field->name, collector->table),
			errhint("To accept such rows, set the table's option \"%s\" to merge or ignore.",
					field_option_key(collector->field, OPTION_FIELDS_NESTED_KEY_NULL_STRATEGY)));
	return bytes_of(has_null && collector->null_keys == NULL_KEYS_IGNORE ? NULL : key, size);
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
		Value first = nested_next(&items, collector->field->type.members.items[0].type->layout);
		Entry entry = {.key = bytes_of(start, items.next - start)};

		if (first.is_null && collector->kind >= NESTED_UPDATE)
			continue;
		if (collector->key_fields != NULL)
			entry.key = nested_key(collector, first.bytes);
		if (merges_maps(collector))
			nested_next(&items, collector->row->layout);
		entry.items = bytes_of(start, items.next - start);
		if (entry.key.data != NULL)
			array_push(entries, memcpy(palloc(sizeof(Entry)), &entry, sizeof(Entry)));
	}
	return entries;
}

/* The ROW of an entry's items, which follows the key in a map. */
static Value
row_of(const EntryCollector *collector, Bytes items)
{
	Cursor cursor = cursor_over(items, NULL);

	if (merges_maps(collector))
		nested_next(&cursor, collector->field->type.members.items[0].type->layout);
	return nested_next(&cursor, LAYOUT_BYTES);
}

static Value
time_of(const EntryCollector *collector, Bytes items)
{
	Value value = items.data != NULL ? row_of(collector, items) : NULL_VALUE;
	Cursor fields = cursor_over(value.bytes, NULL);

	if (!value.is_null)
		for (int i = 0; i <= collector->time_field; i++)
			value = nested_next(&fields, collector->row->members.items[i].type->layout);
	return value;
}

/* Java compares UTF-16, in which U+E000 to U+FFFF come after the characters of four bytes. */
static bool
is_later(Bytes a, Bytes b)
{
	for (size_t i = 0; i < Min(a.size, b.size); i++)
		if (a.data[i] != b.data[i])
			return (a.data[i] > b.data[i]) != (Min(a.data[i], b.data[i]) >= 0xEE &&
											   (a.data[i] >= 0xF0) != (b.data[i] >= 0xF0));
	return a.size > b.size;
}

/*
 * A NULL row removes the key, one without a time does nothing, and of equal times the first wins.
 */
static Bytes
pick_by_time(const EntryCollector *collector, Bytes earlier, Bytes later)
{
	Value earlier_time = time_of(collector, earlier);
	Value later_time = time_of(collector, later);

	if (later_time.is_null)
		return row_of(collector, later).is_null ? bytes_of(NULL, 0) : earlier;
	return earlier_time.is_null || is_later(later_time.bytes, earlier_time.bytes) ? later : earlier;
}

static Bytes
update_fields(const EntryCollector *collector, Bytes earlier, Bytes later)
{
	Cursor old_fields = cursor_over(row_of(collector, earlier).bytes, NULL);
	Cursor new_fields = cursor_over(row_of(collector, later).bytes, NULL);
	StringInfoData items;
	Bytes updated;
	int start;

	initStringInfo(&items);
	start = nested_open(&items);
	array_each(member, collector->row->members)
	{
		Value old = nested_next(&old_fields, member.type->layout);
		Value new = nested_next(&new_fields, member.type->layout);

		nested_append(&items, member.type->layout, new.is_null ? &old : &new);
	}
	nested_close(&items, start);
	updated = bytes_copy(bytes_of_buffer(&items));
	pfree(items.data);
	return updated;
}

/* Two entries with one key make one, or none. The earlier one's data may be NULL. */
static Bytes
combine(const EntryCollector *collector, Bytes earlier, Bytes later)
{
	if (collector->kind == MERGE_MAP_BY_TIME)
		return pick_by_time(collector, earlier, later);
	return collector->kind == NESTED_PARTIAL_UPDATE && earlier.data != NULL
			   ? update_fields(collector, earlier, later)
			   : later;
}

static Entry *
find_entry(const Collection *collection, Bytes key)
{
	return collection->by_key != NULL ? map_get(collection->by_key, key) : NULL;
}

static void
index_entry(Collection *collection, const Entry *entry)
{
	collection->count++;
	if (collection->by_key != NULL)
		map_put(collection->by_key, entry->key, entry);
}

/* The entries of the first value are taken as they are, and the limit drops none of them. */
static Collection
collection_of(const EntryCollector *collector, Value value)
{
	Collection collection = {.by_key = collector->is_keyed ? map_create() : NULL};
	EntryList entries = split_entries(collector, value);

	array_each(entry, entries)
	{
		Entry *earlier = find_entry(&collection, entry->key);

		if (earlier != NULL)
		{
			earlier->items = collector->kind == MERGE_MAP_BY_TIME
								 ? entry->items
								 : combine(collector, earlier->items, entry->items);
			continue;
		}
		array_push(collection.back, entry);
		index_entry(&collection, entry);
		if (collector->kind == MERGE_MAP_BY_TIME)
			array_push(collection.timeless, entry);
	}
	return collection;
}

/* The state that stands for the open collection points to the collector. */
static bool
is_open(const EntryCollector *collector, Value state)
{
	return !state.is_null && state.bytes.data == (const uint8 *) collector;
}

/* Joins the entries into a value in the caller's context, and switches back to that context. */
static Value
join_entries(EntryCollector *collector, EntryList front, EntryList back, MemoryContext caller)
{
	StringInfoData items;

	initStringInfo(&items);
	for (int i = -front.count; i < back.count; i++)
	{
		const Entry *entry = i < 0 ? front.items[-i - 1] : back.items[i];

		if (entry->items.data != NULL)
			append_bytes(&items, entry->items.data, entry->items.size);
	}
	MemoryContextSwitchTo(caller);
	if (collector->result.data != NULL)
		pfree(unconstify(uint8 *, collector->result.data));
	collector->result = bytes_copy(bytes_of_buffer(&items));
	MemoryContextReset(collector->context);
	return (Value){.bytes = collector->result};
}

Value
entry_collector_finish(EntryCollector *collector, Value state)
{
	return is_open(collector, state)
			   ? join_entries(collector, collector->open.front, collector->open.back,
							  MemoryContextSwitchTo(collector->context))
			   : state;
}

static int64
count_elements(const EntryCollector *collector, Value array)
{
	int64 count = 0;

	for (Cursor rows = cursor_over(array.bytes, NULL);
		 !array.is_null && cursor_remaining(&rows) > 0; count++)
		nested_next(&rows, collector->row->layout);
	return count;
}

Value
entry_collector_add(EntryCollector *collector, Value state, Value input)
{
	Collection *open = &collector->open;
	bool counts_null_rows = collector->kind == NESTED_UPDATE && !collector->is_keyed;
	int64 null_rows = 0;
	MemoryContext caller;
	EntryList entries;

	if (input.is_null && (state.is_null || collector->kind != COLLECT))
		return state;
	if (state.is_null && collector->kind == MERGE_MAP_BY_TIME)
		return input;

	/* Java's FieldNestedUpdateAgg counts NULL rows against the limit, although it drops them. */
	if (counts_null_rows && !state.is_null && !is_open(collector, state))
	{
		null_rows = count_elements(collector, state);
		if (null_rows >= collector->limit)
			return state;
	}
	caller = MemoryContextSwitchTo(collector->context);
	if (!is_open(collector, state))
	{
		MemoryContextReset(collector->context);
		*open = collection_of(collector, state);
		null_rows = Max(null_rows - open->count, 0);
	}
	entries = split_entries(collector, input);
	array_each(entry, entries)
	{
		Entry *earlier = find_entry(open, entry->key);

		if (earlier != NULL)
			earlier->items = combine(collector, earlier->items, entry->items);
		else if (open->count + null_rows < collector->limit)
		{
			entry->items = combine(collector, bytes_of(NULL, 0), entry->items);
			array_push(open->back, entry);
			index_entry(open, entry);
		}
	}
	MemoryContextSwitchTo(caller);
	return (Value){.bytes = bytes_of(collector, 0)};
}

/*
 * Gives what entry_collector_add() would with its arguments swapped. The open entries then play the
 * part of the later record.
 */
Value
entry_collector_add_older(EntryCollector *collector, Value state, Value input)
{
	Collection *open = &collector->open;
	MemoryContext caller;
	Collection older;

	if (!is_open(collector, state) ||
		(collector->kind == NESTED_UPDATE &&
		 open->count + count_elements(collector, input) >= collector->limit))
		return entry_collector_add(collector, input, entry_collector_finish(collector, state));
	if (input.is_null)
		return state;
	caller = MemoryContextSwitchTo(collector->context);
	older = collection_of(collector, input);
	array_each(entry, open->timeless)
		if (entry->items.data != NULL && find_entry(&older, entry->key) == NULL)
			entry->items = combine(collector, bytes_of(NULL, 0), entry->items);
	open->timeless.count = 0;
	for (int i = older.back.count - 1; i >= 0; i--)
	{
		Entry *entry = older.back.items[i];
		Entry *later = find_entry(open, entry->key);

		if (later != NULL && later->items.data != NULL)
			entry->items = combine(collector, entry->items, later->items);
		if (later != NULL)
		{
			later->items.data = NULL;
			open->count--;
		}
		array_push(open->front, entry);
		index_entry(open, entry);
		if (collector->kind == MERGE_MAP_BY_TIME)
			array_push(open->timeless, entry);
	}
	MemoryContextSwitchTo(caller);
	return state;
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
	state = entry_collector_finish(collector, state);
	caller = MemoryContextSwitchTo(collector->context);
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
	return join_entries(collector, (EntryList){0}, entries, caller);
}

void
entry_collector_check_input(EntryCollector *collector, Value input)
{
	MemoryContext caller;

	if (collector->null_keys != NULL_KEYS_ERROR)
		return;
	caller = MemoryContextSwitchTo(collector->context);
	split_entries(collector, input);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(collector->context);
}
