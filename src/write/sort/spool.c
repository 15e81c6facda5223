/*
 * A row is, for each column, a byte that says NULL, then the cell or the string's size and bytes.
 */
#include "write/sort/spool.h"

#include "base/spill.h"

#define CHUNK_SIZE ((size_t) 256 * 1024)
#define FIRST_CHUNK_SIZE 256

/* Whole rows. */
typedef struct Chunk
{
	uint8 *data; /* NULL once it is spilled */
	int64 place;
	size_t size;
	size_t capacity;
} Chunk;

struct SpoolRun
{
	Spool *spool;
	ArrayOf(Chunk) chunks;
	int spilled_chunks; /* the first so many */
	bool listed;		/* in the spool's resident runs */
};

struct Spool
{
	MemoryContext context;
	int column_count;
	Layout *layouts;
	size_t memory_limit;
	size_t memory;
	SpoolRunArray resident;
	SpillFile *file; /* NULL until it is needed */
	Value *row;
};

typedef struct SpoolReader
{
	BatchSource source;
	Batch batch;
	const SpoolRun *run;
	int next_chunk;
	Scratch chunk;
	const uint8 *next;
	const uint8 *end;
	VectorSpace **spaces;
} SpoolReader;

Spool *
spool_create(FieldArray columns, size_t memory_limit)
{
	Spool *spool = palloc0(sizeof(Spool));

	spool->context = CurrentMemoryContext;
	spool->column_count = columns.count;
	spool->layouts = palloc(columns.count * sizeof(Layout));
	for (int i = 0; i < columns.count; i++)
		spool->layouts[i] = columns.items[i]->type.layout;
	spool->memory_limit = memory_limit;
	spool->row = palloc(columns.count * sizeof(Value));
	return spool;
}

void
spool_close(Spool *spool)
{
	if (spool->file != NULL)
		spill_close(spool->file);
	spool->file = NULL;
}

SpoolRun *
spool_start_run(Spool *spool)
{
	SpoolRun *run = MemoryContextAllocZero(spool->context, sizeof(SpoolRun));

	run->spool = spool;
	return run;
}

static void
release_chunk(Spool *spool, Chunk *chunk)
{
	pfree(chunk->data);
	chunk->data = NULL;
	spool->memory -= chunk->capacity;
}

static void
spill_everything(Spool *spool)
{
	if (spool->file == NULL)
		spool->file = spill_create();
	array_each(run, spool->resident)
	{
		for (; run->spilled_chunks < run->chunks.count; run->spilled_chunks++)
		{
			Chunk *chunk = &run->chunks.items[run->spilled_chunks];

			CHECK_FOR_INTERRUPTS();
			chunk->place = spill_append(spool->file, bytes_of(chunk->data, chunk->size));
			release_chunk(spool, chunk);
		}
		run->listed = false;
	}
	spool->resident.count = 0;
}

/* Chunks start small and double, because most runs may never get more than a few rows. */
static void
make_room(SpoolRun *run, size_t size)
{
	Spool *spool = run->spool;
	MemoryContext caller = MemoryContextSwitchTo(spool->context);
	Chunk *last;
	size_t capacity;

	if (spool->memory > spool->memory_limit)
		spill_everything(spool);
	last = run->chunks.count > run->spilled_chunks ? &array_last(run->chunks) : NULL;
	if (last != NULL && last->size + size <= CHUNK_SIZE)
	{
		capacity = pg_nextpower2_size_t(last->size + size);
		last->data = repalloc(last->data, capacity);
		spool->memory += capacity - last->capacity;
		last->capacity = capacity;
	}
	else
	{
		capacity = Max(size, last != NULL ? CHUNK_SIZE : FIRST_CHUNK_SIZE);
		array_push(run->chunks, (Chunk){.data = palloc(capacity), .capacity = capacity});
		spool->memory += capacity;
	}
	if (!run->listed)
		array_push(spool->resident, run);
	run->listed = true;
	MemoryContextSwitchTo(caller);
}

static inline uint8 *
put_value(uint8 *out, Layout layout, const Value *value)
{
	uint32 size;

	*out++ = value->is_null;
	if (value->is_null)
		return out;
	if (layout_width(layout) == 8)
		return (uint8 *) memcpy(out, &value->integer, 8) + 8;
	if (layout == LAYOUT_WIDE)
		return (uint8 *) memcpy(out, &value->wide, 16) + 16;
	size = value->bytes.size;
	memcpy(out, &size, sizeof(size));
	return (uint8 *) memcpy(out + sizeof(size), value->bytes.data, size) + size;
}

void
spool_append(SpoolRun *run, const Value *row)
{
	const Layout *layouts = run->spool->layouts;
	int column_count = run->spool->column_count;
	size_t most = (size_t) column_count * (1 + sizeof(int128));
	Chunk *chunk;
	uint8 *out;

	for (int i = 0; i < column_count; i++)
		if (layouts[i] == LAYOUT_BYTES && !row[i].is_null)
			most += row[i].bytes.size;
	if (run->chunks.count == run->spilled_chunks ||
		array_last(run->chunks).size + most > array_last(run->chunks).capacity)
		make_room(run, most);

	chunk = &array_last(run->chunks);
	out = chunk->data + chunk->size;
	for (int i = 0; i < column_count; i++)
		out = put_value(out, layouts[i], &row[i]);
	chunk->size = out - chunk->data;
}

void
spool_append_batch(SpoolRun *run, Batch *batch)
{
	Spool *spool = run->spool;

	for (int i = 0; i < batch->selection.count; i++)
	{
		batch_row(batch, batch->selection.rows[i], spool->column_count, spool->row);
		spool_append(run, spool->row);
	}
}

void
spool_clear(SpoolRun *run)
{
	for (int i = run->spilled_chunks; i < run->chunks.count; i++)
		release_chunk(run->spool, &run->chunks.items[i]);
	run->chunks.count = run->spilled_chunks = 0;
}

/* A chunk in memory is copied too: another run's growth could spill it under the reader. */
static void
fetch_chunk(SpoolReader *reader)
{
	const Chunk *chunk = &reader->run->chunks.items[reader->next_chunk++];
	uint8 *copy = scratch_reserve(&reader->chunk, chunk->size);

	if (chunk->data != NULL)
		memcpy(copy, chunk->data, chunk->size);
	else
		spill_read(reader->run->spool->file, chunk->place, copy, chunk->size);
	reader->next = copy;
	reader->end = copy + chunk->size;
}

static inline const uint8 *
take_value(const uint8 *in, Layout layout, VectorSpace *space, int row)
{
	uint32 size;

	if (*in++ != 0)
	{
		space_store(space, layout, row, NULL_VALUE);
		return in;
	}
	space->nulls[row] = false;
	if (layout_width(layout) == 8)
	{
		memcpy(&space->integers[row], in, 8);
		return in + 8;
	}
	if (layout == LAYOUT_WIDE)
	{
		memcpy(&space->wides[row], in, 16);
		return in + 16;
	}
	memcpy(&size, in, sizeof(size));
	((Bytes *) space->wides)[row] = bytes_of(in + sizeof(size), size);
	return in + sizeof(size) + size;
}

static Batch *
next_batch(BatchSource *source)
{
	SpoolReader *reader = container_of(source, SpoolReader, source);
	const Spool *spool = reader->run->spool;
	const uint8 *in;
	int row = 0;

	CHECK_FOR_INTERRUPTS();
	if (reader->next == reader->end)
	{
		if (reader->next_chunk == reader->run->chunks.count)
			return NULL;
		fetch_chunk(reader);
	}
	for (in = reader->next; in < reader->end && row < BATCH_ROWS; row++)
		for (int i = 0; i < spool->column_count; i++)
			in = take_value(in, spool->layouts[i], reader->spaces[i], row);
	reader->next = in;
	batch_reset(&reader->batch, row);
	return &reader->batch;
}

static void
load_column(Batch *batch, int column, Vector *out)
{
	const SpoolReader *reader = container_of(batch, SpoolReader, batch);

	*out =
		space_vector(reader->spaces[column], reader->run->spool->layouts[column], batch->row_count);
}

BatchSource *
spool_read(SpoolRun *run)
{
	SpoolReader *reader = palloc0(sizeof(SpoolReader));
	int column_count = run->spool->column_count;

	reader->source.next = next_batch;
	batch_init(&reader->batch, column_count, load_column);
	reader->run = run;
	scratch_init(&reader->chunk);
	reader->spaces = palloc(column_count * sizeof(VectorSpace *));
	for (int i = 0; i < column_count; i++)
		reader->spaces[i] = palloc(sizeof(VectorSpace));
	return &reader->source;
}
