#include "action/replace/record_finder.h"

#include "read/segment_reader.h"
#include "table/value/binary_row.h"

typedef struct FileCursor
{
	const Segment *segment;
	Value *key; /* of the current record; before the file is open, its least key */

	MemoryContext context; /* NULL until the file is open */
	BatchSource *source;
	Batch *batch;
	int index; /* of the current record, in the batch's selection */
	Value *record;
} FileCursor;

struct RecordFinder
{
	MemoryContext context;
	const ScanSpec *spec;
	FieldArray keys;
	IntegerArray key_columns;
	ArrayOf(FileCursor *) heap;	   /* the least key first */
	ArrayOf(FileCursor *) matches; /* off the heap, while their records are in use */
	StoredRecordArray found;
};

static bool
precedes(const RecordFinder *finder, const FileCursor *a, const FileCursor *b)
{
	return values_compare(finder->keys, a->key, b->key) < 0;
}

static void
heap_push(RecordFinder *finder, FileCursor *cursor)
{
	int at = finder->heap.count;
	FileCursor **heap;

	array_push(finder->heap, cursor);
	heap = finder->heap.items;
	for (; at > 0 && precedes(finder, cursor, heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = cursor;
}

static FileCursor *
heap_pop(RecordFinder *finder)
{
	FileCursor **heap = finder->heap.items;
	FileCursor *least = heap[0];
	int count = --finder->heap.count;
	int at = 0;

	for (int child = 1; child < count; at = child, child = 2 * child + 1)
	{
		if (child + 1 < count && precedes(finder, heap[child + 1], heap[child]))
			child++;
		if (!precedes(finder, heap[child], heap[count]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = heap[count];
	return least;
}

RecordFinder *
record_finder_open(const ScanSpec *spec, SegmentArray files)
{
	RecordFinder *finder = palloc(sizeof(RecordFinder));

	*finder = (RecordFinder){CurrentMemoryContext, spec, spec->view->schema->sort_keys};
	array_each(key, finder->keys)
		array_push(finder->key_columns, fields_find(spec->columns, key->id));
	array_each(segment, files)
	{
		const ManifestEntry *entry = segment->anchor;
		FileCursor *cursor = palloc(sizeof(FileCursor));

		CHECK_FOR_INTERRUPTS();
		*cursor = (FileCursor){segment, binary_row_values(entry->file.min_key, finder->keys,
														  entry->provenance.origin)};
		heap_push(finder, cursor);
	}
	return finder;
}

/* Returns false, and leaves it closed, if all its keys are below this one. */
static bool
open_file(const RecordFinder *finder, FileCursor *cursor, const Value *key)
{
	const ScanSpec *spec = finder->spec;
	const ManifestEntry *entry = cursor->segment->anchor;
	const Value *last =
		binary_row_values(entry->file.max_key, finder->keys, entry->provenance.origin);

	if (values_compare(finder->keys, last, key) < 0)
		return false;
	cursor->context = context_create("Paimon searched file");
	MemoryContextSwitchTo(cursor->context);
	cursor->source = segment_reader_open(spec, cursor->segment, spec->columns, spec->filter, 0,
										 entry->file.row_count);
	cursor->record = palloc(spec->columns.count * sizeof(Value));
	MemoryContextSwitchTo(finder->context);
	return true;
}

static bool
advance(const RecordFinder *finder, FileCursor *cursor)
{
	if (cursor->batch == NULL || ++cursor->index == cursor->batch->selection.count)
	{
		cursor->batch = cursor->source->next(cursor->source);
		cursor->index = 0;
	}
	if (cursor->batch == NULL)
		return false;
	for (int i = 0; i < finder->keys.count; i++)
		cursor->key[i] =
			vector_value(batch_column(cursor->batch, (int) finder->key_columns.items[i]),
						 cursor->batch->selection.rows[cursor->index]);
	return true;
}

/* Moves on to the first record that is not below the key. If there is none, it closes the file. */
static bool
seek(const RecordFinder *finder, FileCursor *cursor, const Value *key)
{
	bool has_record = true;

	if (cursor->context == NULL && !open_file(finder, cursor, key))
		return false;
	MemoryContextSwitchTo(cursor->context);
	while (has_record &&
		   (cursor->batch == NULL || values_compare(finder->keys, cursor->key, key) < 0))
		has_record = advance(finder, cursor);
	if (has_record && values_compare(finder->keys, cursor->key, key) == 0)
		batch_row(cursor->batch, cursor->batch->selection.rows[cursor->index],
				  finder->spec->columns.count, cursor->record);
	MemoryContextSwitchTo(finder->context);
	if (!has_record)
		MemoryContextDelete(cursor->context);
	return has_record;
}

StoredRecordArray
record_finder_find(RecordFinder *finder, const Value *key)
{
	MemoryContext caller = MemoryContextSwitchTo(finder->context);

	array_each(cursor, finder->matches)
		heap_push(finder, cursor);
	finder->matches.count = finder->found.count = 0;
	while (finder->heap.count > 0 &&
		   values_compare(finder->keys, finder->heap.items[0]->key, key) <= 0)
	{
		FileCursor *cursor = heap_pop(finder);

		CHECK_FOR_INTERRUPTS();
		if (!seek(finder, cursor, key))
			continue;
		if (values_compare(finder->keys, cursor->key, key) > 0)
		{
			heap_push(finder, cursor);
			continue;
		}
		array_push(finder->matches, cursor);
		array_push(finder->found, (StoredRecord){cursor->record, cursor->segment->anchor});
	}
	MemoryContextSwitchTo(caller);
	return finder->found;
}
