#include "action/lift/level_search.h"

#include "read/segment_reader.h"
#include "table/value/binary_row.h"

struct LevelSearch
{
	const ScanSpec *spec;
	FieldArray keys;
	SegmentArray files;
	int next_file;

	FieldArray columns; /* that are read; the last is the position */
	IntegerArray key_columns;
	Filter *filter;			  /* passes the keys from the wanted one on */
	ArrayOf(Filter *) bounds; /* its tests of the wanted key, which change with that */
	Value *wanted;			  /* by key column */

	/* The file that the wanted key has reached. */
	MemoryContext file_context;
	const Value *min_key;
	const Value *max_key; /* NULL before the first file */
	BatchSource *reader;  /* NULL until a key falls in its range */
	Batch *batch;		  /* NULL once it has ended */
	int index;			  /* in the selection: the rows before it have lesser keys */

	FoundRecord found;
	Value *values;
};

static Filter *
create_bound(LevelSearch *search, int key, Comparison comparison)
{
	Filter *bound = filter_compare((int) search->key_columns.items[key],
								   search->keys.items[key]->type.layout, comparison, NULL_VALUE);

	array_push(search->bounds, bound);
	return bound;
}

/* A filter rejects NULL, and takes the two zeros for equal. Keys do neither. */
static bool
filters_as_it_sorts(const Field *key)
{
	return !key->type.nullable && key->type.layout != LAYOUT_REAL;
}

/* For the key (a, b) it is "a >= x AND (a > x OR b >= y)". */
static Filter *
keys_from_wanted(LevelSearch *search)
{
	Filter *rest = NULL;
	int count = 0;

	while (count < search->keys.count && filters_as_it_sorts(search->keys.items[count]))
		count++;
	for (int key = count - 1; key >= 0; key--)
	{
		Filter *both = filter_junction(FILTER_AND);

		filter_add(both, create_bound(search, key, COMPARE_AT_LEAST));
		if (rest != NULL)
		{
			Filter *either = filter_junction(FILTER_OR);

			filter_add(either, create_bound(search, key, COMPARE_GREATER));
			filter_add(either, rest);
			filter_add(both, either);
		}
		rest = both;
	}
	return rest != NULL ? rest : filter_junction(FILTER_AND);
}

LevelSearch *
level_search_create(const ScanSpec *spec, SegmentArray files, const Value *last_key,
					bool needs_values)
{
	LevelSearch *search = palloc(sizeof(LevelSearch));
	FieldArray keys = spec->view->schema->sort_keys;

	*search = (LevelSearch){spec, keys, files, .wanted = palloc(keys.count * sizeof(Value)),
							.file_context = context_create("Paimon searched file")};
	if (needs_values)
	{
		search->columns = fields_copy(spec->columns);
		search->found.values = search->values = palloc(spec->columns.count * sizeof(Value));
	}
	array_each(key, keys)
		array_push(search->key_columns, fields_include(&search->columns, key));
	array_push(search->columns, &row_address_field);

	/* The upper bound keeps an object store from fetching the rest of the row group. */
	search->filter = keys_from_wanted(search);
	if (search->bounds.count > 0)
		filter_add(search->filter,
				   filter_compare((int) search->key_columns.items[0], keys.items[0]->type.layout,
								  COMPARE_AT_MOST, last_key[0]));
	return search;
}

/* Returns false if no file's range has the wanted key. */
static bool
reach_file(LevelSearch *search)
{
	while (search->max_key == NULL ||
		   values_compare(search->keys, search->max_key, search->wanted) < 0)
	{
		const ManifestEntry *entry;
		MemoryContext caller;

		if (search->next_file == search->files.count)
			return false;
		search->found.segment = search->files.items[search->next_file++];
		entry = search->found.segment->anchor;
		search->reader = NULL;
		MemoryContextReset(search->file_context);
		caller = MemoryContextSwitchTo(search->file_context);
		search->min_key =
			binary_row_values(entry->file.min_key, search->keys, entry->provenance.origin);
		search->max_key =
			binary_row_values(entry->file.max_key, search->keys, entry->provenance.origin);
		MemoryContextSwitchTo(caller);
	}
	return values_compare(search->keys, search->min_key, search->wanted) <= 0;
}

/* The filter borrows the wanted key, which is safe since only this function has it applied. */
static void
read_on(LevelSearch *search)
{
	MemoryContext caller = MemoryContextSwitchTo(search->file_context);

	array_each(bound, search->bounds)
		for (int key = 0; key < search->keys.count; key++)
			if (search->key_columns.items[key] == bound->column)
				filter_move_operand(bound, search->wanted[key]);
	if (search->reader == NULL)
	{
		Segment *segment = memcpy(palloc(sizeof(Segment)), search->found.segment, sizeof(Segment));

		segment->first_address = 0; /* so that a row's address is its position */
		search->reader = segment_reader_open(search->spec, segment, search->columns, search->filter,
											 0, segment->anchor->file.row_count);
	}
	search->batch = search->reader->next(search->reader);
	search->index = 0;
	if (search->batch != NULL)
		array_each(column, search->key_columns)
			(void) batch_column(search->batch, (int) column);
	MemoryContextSwitchTo(caller);
}

static inline int
compare_with_wanted(const LevelSearch *search, int index)
{
	int row = search->batch->selection.rows[index];

	for (int key = 0; key < search->keys.count; key++)
	{
		const Vector *vector = &search->batch->columns[search->key_columns.items[key]];
		Value stored = vector_value(vector, row);
		int order = value_compare(vector->layout, &stored, &search->wanted[key]);

		if (order != 0)
			return order;
	}
	return 0;
}

/* Goes to the first row that is not less than the wanted key, by strides that double. */
static void
advance_in_batch(LevelSearch *search)
{
	int count = search->batch->selection.count;
	int low = search->index;
	int high = low;

	for (int stride = 1; high < count && compare_with_wanted(search, high) < 0; stride *= 2)
	{
		low = high + 1;
		high = Min(high + stride, count);
	}
	while (low < high)
	{
		int middle = low + (high - low) / 2;

		if (compare_with_wanted(search, middle) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	search->index = low;
}

/* A value that cannot be cast is an error only in the row that was looked for. */
static void
read_found_row(LevelSearch *search)
{
	MemoryContext caller = MemoryContextSwitchTo(search->file_context);
	Batch *batch = search->batch;
	int row = batch->selection.rows[search->index];

	search->found.position = vector_integer(batch_column(batch, search->columns.count - 1), row);
	batch->defers_faults = true;
	for (int column = 0; search->values != NULL && column < search->columns.count - 1; column++)
	{
		const Vector *vector = batch_column(batch, column);

		if (unlikely(vector->faults != NULL) && vector->faults->rows[row])
			vector->faults->raise(vector->faults);
		search->values[column] = vector_value(vector, row);
	}
	batch->defers_faults = false;
	MemoryContextSwitchTo(caller);
}

const FoundRecord *
level_search_find(LevelSearch *search, const Value *record)
{
	for (int key = 0; key < search->keys.count; key++)
		search->wanted[key] = record[search->keys.items[key]->position];
	if (!reach_file(search))
		return NULL;
	if (search->reader == NULL)
		read_on(search);
	for (; search->batch != NULL; read_on(search))
	{
		advance_in_batch(search);
		if (search->index == search->batch->selection.count)
			continue;
		if (compare_with_wanted(search, search->index) != 0)
			return NULL;
		read_found_row(search);
		return &search->found;
	}
	return NULL;
}
