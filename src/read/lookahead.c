#include "read/lookahead.h"

#include "base/settings.h"
#include "read/plan/index_probe.h"

#define MAX_UPCOMING 16

/* In a parallel scan a queued split is lost to the other processes, so the queue is kept short. */
#define MAX_SHARED_ROWS 200000

/* Each open column has buffers, so a wide scan opens only one split at a time. */
#define MAX_COLUMNS_TO_OPEN_EARLY 64

typedef struct Upcoming
{
	MemoryContext context;
	const Split *split;
	BatchSource *source; /* NULL until it is opened */
} Upcoming;

struct Lookahead
{
	MemoryContext context;
	const ScanSpec *spec;
	SplitSupplier supplier;
	void *supplier_argument;
	SplitOpener opener;
	void *opener_argument;
	bool is_exhausted;
	Upcoming queue[MAX_UPCOMING];
	int count;
	int64 rows; /* in the queue */
};

static bool
holds_wanted_column(const ScanSpec *spec, const ManifestEntry *entry)
{
	if (entry->file.write_columns.count == 0)
		return true;
	array_each(column, spec->columns)
		if (string_array_find(entry->file.write_columns, column->name) >= 0)
			return true;
	return false;
}

/* Asks for the footers of the files that the segment will open. */
static void
segment_prefetch(const ScanSpec *spec, const Segment *segment)
{
	const TableView *view = spec->view;
	const Storage *storage = view->table->catalog.storage;

	array_each(entry, segment->files)
		if (segment->files.count == 1 || holds_wanted_column(spec, entry))
			storage_prefetch_input(storage, data_file_origin(view->table, view->schema, entry),
								   entry->file.size);
	if (segment->deletion_vector.index != NULL)
		deletion_vector_prefetch(view->table, view->schema, segment->deletion_vector);
}

Lookahead *
lookahead_create(const ScanSpec *spec, SplitSupplier supplier, void *supplier_argument,
				 SplitOpener opener, void *opener_argument)
{
	Lookahead *lookahead;

	if (!settings.read_ahead || !store_traits(spec->view->table->root)->is_slow)
		return NULL;
	lookahead = palloc(sizeof(Lookahead));
	*lookahead = (Lookahead){CurrentMemoryContext, spec,   supplier,
							 supplier_argument,	   opener, opener_argument};
	return lookahead;
}

static void
prefetch_split(const ScanSpec *spec, const Split *split)
{
	int run = -1;

	/* A merge starts with the first file of each sorted run. */
	array_each(segment, split->segments)
	{
		if (segment->run > run && !split->in_second_branch)
		{
			file_indexes_prefetch(spec, split, segment);
			segment_prefetch(spec, segment);
		}
		run = Max(run, segment->run);
	}
}

static void
fill_queue(Lookahead *lookahead)
{
	const ScanSpec *spec = lookahead->spec;
	int64 row_limit = spec->shares_splits										 ? MAX_SHARED_ROWS
					  : spec->row_limit > 0 && spec->filter->children.count == 0 ? spec->row_limit
																				 : PG_INT64_MAX;

	while (!lookahead->is_exhausted && lookahead->count < MAX_UPCOMING &&
		   lookahead->rows < row_limit)
	{
		MemoryContext context =
			AllocSetContextCreate(lookahead->context, "Paimon split", ALLOCSET_DEFAULT_SIZES);
		MemoryContext caller = MemoryContextSwitchTo(context);
		const Split *split = lookahead->supplier(lookahead->supplier_argument);

		lookahead->is_exhausted = split == NULL;
		if (split != NULL)
		{
			lookahead->queue[lookahead->count++] = (Upcoming){context, split};
			lookahead->rows += split_row_count(split);
			prefetch_split(spec, split);
		}
		MemoryContextSwitchTo(caller);
	}
}

/* Opening reads the footers, and starts to fetch the first pages. */
static void
open_upcoming(const Lookahead *lookahead, Upcoming *upcoming)
{
	MemoryContext caller = MemoryContextSwitchTo(upcoming->context);

	if (upcoming->source == NULL)
		upcoming->source = lookahead->opener(lookahead->opener_argument, upcoming->split);
	MemoryContextSwitchTo(caller);
}

BatchSource *
lookahead_next(Lookahead *lookahead)
{
	Upcoming *queue = lookahead->queue;
	Upcoming next;

	fill_queue(lookahead);
	if (lookahead->count == 0)
		return NULL;
	open_upcoming(lookahead, &queue[0]);
	if (lookahead->count > 1 && queue[1].split->segments.count == 1 &&
		lookahead->spec->columns.count <= MAX_COLUMNS_TO_OPEN_EARLY)
		open_upcoming(lookahead, &queue[1]);

	next = queue[0];
	memmove(&queue[0], &queue[1], --lookahead->count * sizeof(Upcoming));
	lookahead->rows -= split_row_count(next.split);
	MemoryContextSetParent(next.context, CurrentMemoryContext);
	return next.source;
}
