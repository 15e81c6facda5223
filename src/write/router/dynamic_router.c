/*
 * Dynamic buckets: a key goes to the bucket whose hash index file has its hash, and a new hash to a
 * bucket with room (Java's HashBucketAssigner).
 *
 * A record that changes a stored row goes to that row's bucket at once, and needs no index. The
 * others wait in the spool until the statement ends. Then each partition's are taken in chunks, of
 * as many hashes as fit in a map. The index is streamed past the map (table/hash/hash_index.h), and
 * the chunk's records are dispatched in the order in which they came. So ascending keys fill one
 * bucket after another, and the buckets' key ranges do not overlap.
 *
 * What must stay true:
 *
 * - A hash has one bucket. So each new one is logged (table/hash/hash_log.h) before the next chunk
 * or statement looks for it.
 * - A new hash is safe only if nobody else adds it meanwhile: the guard must see no job, and the
 *   commit the same index files. A known one only needs to be still in its bucket.
 */
#include "write/router/router.h"

#include "table/value/bucket.h"
#include "write/router/bucket_filler.h"

typedef struct DynamicRouter
{
	Router router;
	const WriteState *state;
	BucketFunction *function;
	Value *key;

	/* A record that waits has its hash in place of the sequence number. */
	Value *record;
	int hash_column;
	int kind_column;
} DynamicRouter;

/* The records that wait in one partition. */
typedef struct Backlog
{
	SpoolRun *run;
	int64 count;
} Backlog;

/* The work of routing them. */
typedef struct Routing
{
	const DynamicRouter *router;
	PartitionTarget *target;
	HashIndex index;
	IntegerArray counts;
	int64 hash_count;	  /* in the index, and added since */
	BucketFiller *filler; /* NULL until there is a new hash */

	/* The new hashes that are not logged yet. */
	uint32 *hashes;
	int count;
	int bucket;
} Routing;

static void
route_or_hold(Router *router, const Value *fields, RowKind kind, int stored_bucket)
{
	const DynamicRouter *dynamic = container_of(router, DynamicRouter, router);
	PartitionTarget *target = dispatch_partition(router->dispatch, fields);
	BucketFunction *function = dynamic->function;
	Backlog *backlog = target->routing;

	if (stored_bucket != UNKNOWN_BUCKET)
	{
		dispatch_record(router->dispatch, target, stored_bucket, fields, kind);
		return;
	}
	if (backlog == NULL)
	{
		target->routing = backlog = palloc(sizeof(Backlog));
		*backlog = (Backlog){spool_start_run(dynamic->state->spool)};
	}
	memcpy(dynamic->record, fields, dynamic->hash_column * sizeof(Value));
	dynamic->record[dynamic->hash_column] =
		(Value){.integer = key_hash(function, pick_values(function->keys, fields, dynamic->key))};
	dynamic->record[dynamic->kind_column] = (Value){.integer = kind};
	spool_append(backlog->run, dynamic->record);
	backlog->count++;
}

static void
log_new_hashes(Routing *routing)
{
	if (routing->count > 0)
		array_push(
			routing->target->change->new_hashes,
			hash_log_append(routing->index.log, routing->bucket, routing->hashes, routing->count));
	routing->count = 0;
}

static int
place_new_hash(Routing *routing, uint32 hash)
{
	int bucket;

	if (routing->filler == NULL)
	{
		routing->filler =
			bucket_filler_create(routing->router->state->view, routing->target, routing->counts);
		routing->target->change->premise.conditions |= PREMISE_HASHES_UNCHANGED;
	}
	bucket = bucket_filler_next(routing->filler);
	if (bucket != routing->bucket || routing->count == MAX_RUN_HASHES)
		log_new_hashes(routing);
	routing->bucket = bucket;
	routing->hashes[routing->count++] = hash;
	routing->hash_count++;
	return bucket;
}

/* Returns how many there are. */
static int
take_hashes(const DynamicRouter *router, Batch *batch, uint32 *hashes)
{
	const Vector *column = batch_column(batch, router->hash_column);
	int count = batch->row_count;

	for (int row = 0; row < count; row++)
		hashes[row] = (uint32) vector_integer(column, row);
	return count;
}

static void
dispatch_batch(Routing *routing, BucketMap *map, Batch *batch)
{
	const DynamicRouter *router = routing->router;
	uint32 hashes[BATCH_ROWS];
	int count = take_hashes(router, batch, hashes);
	int16 *buckets[BATCH_ROWS];

	bucket_map_find(map, hashes, count, buckets);
	for (int row = 0; row < count; row++)
	{
		if (*buckets[row] == NO_BUCKET)
			*buckets[row] = (int16) place_new_hash(routing, hashes[row]);
		batch_row(batch, row, router->kind_column + 1, router->record);
		dispatch_record(router->router.dispatch, routing->target, *buckets[row], router->record,
						(RowKind) router->record[router->kind_column].integer);
	}
}

/* Each chunk costs a pass over the index. So chunks grow with it, as far as they may. */
static int64
chunk_capacity(const Routing *routing)
{
	int64 least = bucket_map_capacity(routing->router->state->memory_limit);
	int64 most = bucket_map_capacity(BUCKET_MAP_ALLOWANCE);

	return Max(Max(least, BATCH_ROWS), Min(routing->hash_count, most));
}

static const Origin *
index_origin(const HashIndex *index)
{
	return index->files.count > 0 ? array_last(index->files)->provenance.origin
								  : index->schema->origin;
}

/*
 * The scout reads the same records ahead of the other. Returns how many are left after the chunk.
 */
static int64
route_chunk(Routing *routing, BatchSource *scout, BatchSource *records, int64 left)
{
	MemoryContext context = context_create("Paimon key hashes");
	MemoryContext caller = MemoryContextSwitchTo(context);
	int64 capacity = Min(left, chunk_capacity(routing));
	BucketMap *map = bucket_map_create(capacity, index_origin(&routing->index));
	int64 batch_count = 0;

	for (; left > 0 && bucket_map_count(map) + Min(left, BATCH_ROWS) <= capacity; batch_count++)
	{
		uint32 hashes[BATCH_ROWS];
		int count = take_hashes(routing->router, scout->next(scout), hashes);

		bucket_map_add(map, hashes, count);
		left -= count;
	}
	hash_index_match(&routing->index, map);
	hash_runs_visit(routing->index.log, routing->target->change->new_hashes, bucket_map_match, map);

	MemoryContextSwitchTo(routing->router->state->context);
	for (; batch_count > 0; batch_count--)
		dispatch_batch(routing, map, records->next(records));
	log_new_hashes(routing);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return left;
}

/* The keys of such a bucket would be taken for new, and get a second one. */
static void
require_indexed_buckets(const Routing *routing)
{
	array_each(entry, routing->target->state->files)
		if (entry->bucket < 0 || entry->bucket >= routing->counts.count ||
			routing->counts.items[entry->bucket] == 0)
			fail_damaged(entry->provenance.origin,
						 "bucket " INT64_FORMAT " has data files, but no hash index file",
						 entry->bucket);
}

static void
route_backlog(const DynamicRouter *router, PartitionTarget *target)
{
	const TableView *view = router->state->view;
	const Backlog *backlog = target->routing;
	Bytes row = target->stored->row;
	Routing routing = {router,
					   target,
					   {view->table, view->schema, partition_hash_files(target->state),
						own_hash_log(view->own), own_new_hashes(view->own, row),
						own_hash_cache(view->own, row)},
					   .hashes = palloc(Min(backlog->count, MAX_RUN_HASHES) * sizeof(uint32))};
	BatchSource *scout = spool_read(backlog->run);
	BatchSource *records = spool_read(backlog->run);

	routing.counts = hash_index_counts(&routing.index);
	require_indexed_buckets(&routing);
	array_each(count, routing.counts)
		routing.hash_count += count;
	for (int64 left = backlog->count; left > 0;)
		left = route_chunk(&routing, scout, records, left);
	spool_clear(backlog->run);
}

/* Java could not write there after us, and the user had better hear of that now. */
static void
verify_unread_files(const TableView *view, const PartitionTarget *target)
{
	IndexEntryArray files = partition_hash_files(target->state);

	array_each(destination, target->destinations)
		if (hash_file_of(files, destination->bucket) != NULL)
			hash_file_verify(view->table, view->schema, hash_file_of(files, destination->bucket));
}

static void
route_backlogs(Router *router)
{
	const DynamicRouter *dynamic = container_of(router, DynamicRouter, router);
	const WriteState *state = dynamic->state;
	PartitionTargetArray targets = dispatch_partitions(router->dispatch);

	array_each(target, targets)
	{
		MemoryContextSwitchTo(state->scratch);
		if (target->routing != NULL)
			route_backlog(dynamic, target);
		else
			verify_unread_files(state->view, target);
		target->change->premise.conditions |= PREMISE_HASHES_KEPT;
		MemoryContextSwitchTo(state->context);
		MemoryContextReset(state->scratch);
	}
}

Router *
dynamic_router_create(WriteState *state)
{
	DynamicRouter *dynamic = palloc(sizeof(DynamicRouter));
	int field_count = state->schema->fields.count;

	*dynamic = (DynamicRouter){
		.router = {dispatch_create(state, dynamic_bucket_count), route_or_hold, route_backlogs},
		.state = state,
		.function = bucket_function_require(state->schema),
		.key = palloc(state->schema->sort_keys.count * sizeof(Value)),
		.record = palloc((field_count + 2) * sizeof(Value)),
		.hash_column = field_count,
		.kind_column = field_count + 1};
	return &dynamic->router;
}
