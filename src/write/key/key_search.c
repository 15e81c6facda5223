#include "write/key/key_search.h"

#include "base/settings.h"
#include "read/segment_reader.h"
#include "table/value/binary_row.h"
#include "vector/order_prefix.h"

/* Up to so many keys are listed in a filter, which skips the pages between them. */
#define MAX_LISTED_KEYS 256

typedef struct Key
{
	uint64 prefix;		 /* order_prefix() of the first column */
	const Value *values; /* NULL if the prefix is the whole key */
	int64 highest;
	const ManifestEntry *source; /* the file that it was taken from; or NULL */
} Key;

struct KeySearch
{
	ScanSpec spec;
	ScanCounters counters;
	FieldArray fields;	/* of the key */
	FieldArray columns; /* those, and then the sequence number */
	bool prefix_is_key;
	size_t memory_limit;
	MemoryContext key_context;
	MemoryContext file_context;
	ArrayOf(Key) keys;
	const Key *last_found;	/* or NULL */
	const Vector **vectors; /* of the current batch, by key column */
};

KeySearch *
key_search_create(const TableView *view, size_t memory_limit)
{
	KeySearch *search = palloc0(sizeof(KeySearch));
	FieldArray fields = view->schema->sort_keys;
	const DataType *first = &fields.items[0]->type;

	search->fields = fields;
	search->columns = fields_copy(fields);
	array_push(search->columns, &sequence_number_field);
	search->spec =
		(ScanSpec){view, search->columns, filter_junction(FILTER_AND), &search->counters};
	search->prefix_is_key =
		fields.count == 1 && first->layout == LAYOUT_INTEGER && !first->nullable;
	search->memory_limit = Min(memory_limit, MaxAllocSize / 4);
	search->key_context = context_create("Paimon keys to search for");
	search->file_context = context_create("Paimon searched file");
	search->vectors = palloc(fields.count * sizeof(Vector *));
	return search;
}

static inline Layout
key_layout(const KeySearch *search, int column)
{
	return search->fields.items[column]->type.layout;
}

static Value
key_value(const Key *key, int column)
{
	return key->values != NULL ? key->values[column]
							   : (Value){.integer = (int64) (key->prefix ^ (uint64) PG_INT64_MIN)};
}

/* It borrows from the bound, which is one of the entry's. */
static Key
key_of_bound(const KeySearch *search, const ManifestEntry *entry, Bytes bound)
{
	const Value *values = binary_row_values(bound, search->fields, entry->provenance.origin);

	return (Key){order_prefix(key_layout(search, 0), &values[0]),
				 search->prefix_is_key ? NULL : values, KEY_NOT_FOUND, entry};
}

static int
compare_keys(const void *a, const void *b, void *argument)
{
	const KeySearch *search = argument;
	const Key *left = a;
	const Key *right = b;

	if (left->prefix != right->prefix || search->prefix_is_key)
		return THREE_WAY(left->prefix, right->prefix);
	return values_compare(search->fields, left->values, right->values);
}

/* The batch has either the table's fields, or the search's own columns. */
static void
load_key_columns(KeySearch *search, Batch *batch, bool has_all_fields)
{
	for (int i = 0; i < search->fields.count; i++)
		search->vectors[i] =
			batch_column(batch, has_all_fields ? search->fields.items[i]->position : i);
}

static inline uint64
row_prefix(const KeySearch *search, int row)
{
	Value first;

	if (search->prefix_is_key)
		return order_prefix(LAYOUT_INTEGER,
							&(Value){.integer = vector_integer(search->vectors[0], row)});
	first = vector_value(search->vectors[0], row);
	return order_prefix(key_layout(search, 0), &first);
}

static const Value *
copy_row_key(const KeySearch *search, int row)
{
	Value *values = palloc(search->fields.count * sizeof(Value));

	for (int i = 0; i < search->fields.count; i++)
		values[i] = value_copy(key_layout(search, i), vector_value(search->vectors[i], row));
	return values;
}

static bool
has_room(const KeySearch *search)
{
	return MemoryContextMemAllocated(search->key_context, false) < search->memory_limit;
}

static void
add_rows(KeySearch *search, const Selection *selection, const ManifestEntry *source)
{
	MemoryContext caller = MemoryContextSwitchTo(search->key_context);

	for (int i = 0; i < selection->count; i++)
	{
		int row = selection->rows[i];

		array_push(search->keys, (Key){row_prefix(search, row),
									   search->prefix_is_key ? NULL : copy_row_key(search, row),
									   KEY_NOT_FOUND, source});
	}
	MemoryContextSwitchTo(caller);
}

bool
key_search_add(KeySearch *search, Batch *batch)
{
	load_key_columns(search, batch, true);
	add_rows(search, &batch->selection, NULL);
	return has_room(search);
}

int
key_search_count(const KeySearch *search)
{
	return search->keys.count;
}

int64
key_search_result(const KeySearch *search, int place)
{
	Assert(place < search->keys.count);
	return search->keys.items[place].highest;
}

void
key_search_reset(KeySearch *search)
{
	MemoryContextReset(search->key_context);
	memset(&search->keys, 0, sizeof(search->keys));
	search->last_found = NULL;
}

/* A filter passes no NULL, and takes the two zeros for equal, which keys do not. */
static bool
can_filter_by(const KeySearch *search, int column, Value value)
{
	return !value.is_null && key_layout(search, column) != LAYOUT_REAL;
}

static void
list_values(const KeySearch *search, const Key *first, const Key *end, int column, Filter *filter)
{
	ValueSet *set = value_set_create(key_layout(search, column));

	for (const Key *key = first; key < end; key++)
	{
		Value value = key_value(key, column);

		if (!can_filter_by(search, column, value))
			return;
		value_set_add(set, &value);
	}
	filter_add(filter, filter_membership(column, set, false));
}

/* The first and the last key bound a column only if they agree in all columns before it. */
static void
bound_values(const KeySearch *search, const Key *first, const Key *last, Filter *filter)
{
	for (int column = 0; column < search->fields.count; column++)
	{
		Layout layout = key_layout(search, column);
		Value low = key_value(first, column);
		Value high = key_value(last, column);

		if (!can_filter_by(search, column, low))
			return;
		filter_add(filter, filter_compare(column, layout, COMPARE_AT_LEAST, low));
		filter_add(filter, filter_compare(column, layout, COMPARE_AT_MOST, high));
		if (value_compare(layout, &low, &high) != 0)
			return;
	}
}

static Filter *
filter_for_keys(const KeySearch *search, const Key *first, const Key *end)
{
	Filter *filter = filter_junction(FILTER_AND);

	if (end - first > MAX_LISTED_KEYS)
		bound_values(search, first, end - 1, filter);
	else
		for (int column = 0; column < search->fields.count; column++)
			list_values(search, first, end, column, filter);
	return filter;
}

Filter *
key_search_filter(const KeySearch *search)
{
	return filter_for_keys(search, search->keys.items, search->keys.items + search->keys.count);
}

/* The first key whose order against the bound is at least that: 0 or 1. */
static Key *
find_place(KeySearch *search, Key bound, int least_order)
{
	int low = 0;
	int high = search->keys.count;

	while (low < high)
	{
		int middle = low + (high - low) / 2;

		if (THREE_WAY(compare_keys(&search->keys.items[middle], &bound, search), 0) < least_order)
			low = middle + 1;
		else
			high = middle;
	}
	return search->keys.items + low;
}

static inline int
compare_with_row(const KeySearch *search, const Key *key, uint64 prefix, int row)
{
	if (key->prefix != prefix || search->prefix_is_key)
		return THREE_WAY(key->prefix, prefix);
	for (int i = 0; i < search->fields.count; i++)
	{
		Value value = vector_value(search->vectors[i], row);
		int order = value_compare(key_layout(search, i), &key->values[i], &value);

		if (order != 0)
			return order;
	}
	return 0;
}

/* Returns the first key that a later batch can have. */
static Key *
join_batch(KeySearch *search, Batch *batch, Key *key, const Key *end)
{
	load_key_columns(search, batch, false);
	for (int i = 0; i < batch->selection.count; i++)
	{
		int row = batch->selection.rows[i];
		uint64 prefix = row_prefix(search, row);
		int order;

		while ((order = compare_with_row(search, key, prefix, row)) < 0)
			if (++key == end)
				return key;
		if (order == 0)
		{
			int64 number = vector_integer(batch_column(batch, search->fields.count), row);

			key->highest = Max(key->highest, number);
			search->last_found = key;
			if (++key == end)
				break;
		}
	}
	return key;
}

static BatchSource *
open_file(const KeySearch *search, const ManifestEntry *entry, Filter *filter)
{
	return segment_reader_open(&search->spec, segment_of_file(entry), search->columns, filter, 0,
							   entry->file.row_count);
}

void
key_search_read(KeySearch *search, const ManifestEntry *entry)
{
	MemoryContext caller = MemoryContextSwitchTo(search->file_context);
	Key *key = search->keys.items;
	const Key *end = key + search->keys.count;

	CHECK_FOR_INTERRUPTS();
	if (settings.file_pruning && entry->file.row_count > 0)
	{
		key = find_place(search, key_of_bound(search, entry, entry->file.min_key), 0);
		end = find_place(search, key_of_bound(search, entry, entry->file.max_key), 1);
	}
	if (key < end && entry->file.row_count > 0)
	{
		BatchSource *records = open_file(search, entry, filter_for_keys(search, key, end));

		for (Batch *batch; key < end && (batch = records->next(records)) != NULL;)
			key = join_batch(search, batch, key, end);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(search->file_context);
}

/* Two files that have a key in common. */
typedef struct Sharing
{
	const ManifestEntry *held; /* its keys were in memory; NULL if there are no such files */
	const ManifestEntry *searched;
} Sharing;

/* It uses the keys up. They may be in any order. */
static Sharing
search_for_any(KeySearch *search, EntryArray files)
{
	array_sort(search->keys, compare_keys, search);
	array_each(entry, files)
	{
		key_search_read(search, entry);
		if (search->last_found != NULL)
			return (Sharing){search->last_found->source, entry};
	}
	key_search_reset(search);
	return (Sharing){0};
}

static Sharing
hold_keys_of_file(KeySearch *search, const ManifestEntry *entry, EntryArray searched)
{
	MemoryContext context = context_create("Paimon file of keys");
	MemoryContext caller = MemoryContextSwitchTo(context);
	BatchSource *records = open_file(search, entry, filter_junction(FILTER_AND));
	Sharing sharing = {0};

	for (Batch *batch; sharing.held == NULL && (batch = records->next(records)) != NULL;)
	{
		load_key_columns(search, batch, false);
		add_rows(search, &batch->selection, entry);
		if (!has_room(search))
			sharing = search_for_any(search, searched);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return sharing;
}

/* A transaction can have very many files of one record, whose keys their entries tell. */
static Sharing
find_sharing(const TableView *view, EntryArray held, EntryArray searched)
{
	MemoryContext context = context_create("Paimon search for shared keys");
	MemoryContext caller = MemoryContextSwitchTo(context);
	KeySearch *search = key_search_create(view, maintenance_memory_limit() / 2);
	Sharing sharing = {0};

	for (int i = 0; i < held.count && sharing.held == NULL; i++)
	{
		const ManifestEntry *entry = held.items[i];

		CHECK_FOR_INTERRUPTS();
		MemoryContextSwitchTo(search->key_context);
		if (entry->file.row_count == 1)
			array_push(search->keys, key_of_bound(search, entry, entry->file.min_key));
		MemoryContextSwitchTo(context);
		if (entry->file.row_count > 1)
			sharing = hold_keys_of_file(search, entry, searched);
	}
	if (sharing.held == NULL && search->keys.count > 0)
		sharing = search_for_any(search, searched);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return sharing;
}

static double
count_records(EntryArray files)
{
	double count = 0;

	array_each(entry, files)
		count += (double) entry->file.row_count;
	return count;
}

/* The side with fewer keys is held in memory. So is a pending file, whose keys are in no order. */
const ManifestEntry *
find_file_with_shared_key(const TableView *view, EntryArray ours, EntryArray theirs)
{
	bool holds_theirs = count_records(theirs) < count_records(ours);

	if (theirs.count == 0)
		return NULL;
	array_each(entry, theirs)
		holds_theirs |= entry->bucket == POSTPONED_BUCKET;
	return holds_theirs ? find_sharing(view, theirs, ours).held
						: find_sharing(view, ours, theirs).searched;
}
