/*
 * Dynamic buckets, and a primary key that lacks a partition column. There is no hash index: a key's
 * place, its partition and bucket, is known only from the data (Java's GlobalIndexAssigner).
 *
 * The records wait in the spool until the statement ends. Their keys are then sorted together with
 * the table's keys that may be among them, which brings each key's places and records together.
 * That yields a list of deliveries, which is sorted back into the order of the records.
 *
 * A record for a key that is in another partition goes by the merge engine (ExistingProcessor):
 *
 *   deduplicate   The key moves. Its old place gets a DELETE, with the record's values.
 *   first-row     The record is dropped.
 *   the others    It is merged into the row where that is, and so loses its partition values.
 *
 * A key that the transaction has taken out of a partition comes back to the same bucket. Streaming
 * readers get one snapshot's buckets in any order, and could otherwise apply the deletion last.
 *
 * We search all files, whatever cross-partition-upsert.index-ttl says. That option only saves a job
 * memory, at the price of doubled keys. So a key can have several places already.
 */
#include "write/router/router.h"

#include "base/sorter.h"
#include "read/plan/plan.h"
#include "read/scan.h"
#include "read/segment_reader.h"
#include "table/schema/options.h"
#include "table/value/binary_row.h"
#include "write/key/key_sieve.h"
#include "write/router/bucket_filler.h"

/* In place of a record's number. With the kind ROW_DELETE, it is a row that was there. */
#define STORED_ROW 0

typedef struct Partition
{
	const PartitionState *name; /* its row and values, without files */
	int number;
	PartitionTarget *target; /* NULL until it gets a record */
	BucketFiller *filler;	 /* NULL until it gets a key */
} Partition;

typedef struct Place
{
	int32 partition;
	int32 bucket;
} Place;

/*
 * How the items of both sorts end. In the first, the hash and the binary row of a key come before
 * it; rows all begin alike, and the hash lets the sort decide by the first word. In the second it
 * is all, and says where to deliver a record.
 */
typedef struct Note
{
	uint64 record; /* big-endian, for the order */
	uint32 turn;   /* among the deliveries of one record; likewise */
	int32 kind;
	Place place;
} Note;

typedef struct SpanningRouter
{
	Router router;
	const WriteState *state;
	bool ignores_deletes;
	ArrayOf(Partition *) partitions;
	Map *by_row;

	SpoolRun *backlog;
	uint64 record_count;
	KeySieve *sieve;
	Sorter *keys;
	Sorter *deliveries;

	/* Of the key whose records are being placed. */
	ArrayOf(Place) places;	/* where it has a row */
	ArrayOf(Place) vacated; /* where the transaction has deleted one */
	uint32 turn;

	Value *record;
	Value *key;
	StringInfoData row;
	StringInfoData item;
} SpanningRouter;

static int
partition_number(SpanningRouter *router, Bytes row)
{
	const TableSchema *schema = router->state->schema;
	Partition *partition = map_get(router->by_row, row);

	if (partition == NULL)
	{
		partition = palloc(sizeof(Partition));
		*partition =
			(Partition){partition_create(schema, row, schema->origin), router->partitions.count};
		map_put(router->by_row, partition->name->row, partition);
		array_push(router->partitions, partition);
	}
	return partition->number;
}

static void
set_partition_values(const SpanningRouter *router, const Partition *partition)
{
	FieldArray keys = router->state->schema->partition_keys;

	for (int i = 0; i < keys.count; i++)
		router->record[keys.items[i]->position] = partition->name->values[i];
}

static PartitionTarget *
partition_target(const SpanningRouter *router, Partition *partition)
{
	if (partition->target == NULL)
	{
		set_partition_values(router, partition);
		partition->target = dispatch_partition(router->router.dispatch, router->record);
		partition->target->change->premise.conditions |= PREMISE_ROWS_KEPT;
	}
	return partition->target;
}

static void
note_key(SpanningRouter *router, Note note)
{
	binary_row_encode(&router->row, router->state->schema->primary_keys, router->key);
	resetStringInfo(&router->item);
	append_le32(&router->item, (uint32) hash_of_bytes(bytes_of_buffer(&router->row)));
	append_le32(&router->item, router->row.len);
	append_bytes(&router->item, router->row.data, router->row.len);
	append_bytes(&router->item, &note, sizeof(note));
	sorter_add(router->keys, bytes_of_buffer(&router->item));
}

static void
hold_record(Router *base, const Value *fields, RowKind kind, int stored_bucket)
{
	SpanningRouter *router = container_of(base, SpanningRouter, router);
	const TableSchema *schema = router->state->schema;
	Place place = {.bucket = stored_bucket};

	/* It cannot double a key, wherever that is by now. */
	if (router->state->operation == OP_DELETE)
	{
		dispatch_record(base->dispatch, dispatch_partition(base->dispatch, fields), stored_bucket,
						fields, kind);
		return;
	}
	binary_row_encode(&router->row, schema->partition_keys,
					  pick_values(schema->partition_keys, fields, router->key));
	place.partition = partition_number(router, bytes_of_buffer(&router->row));
	key_sieve_add(router->sieve, pick_values(schema->primary_keys, fields, router->key));
	note_key(router, (Note){pg_bswap64(++router->record_count), 0, kind, place});
	memcpy(router->record, fields, schema->fields.count * sizeof(Value));
	spool_append(router->backlog, router->record);
}

static Note
note_of_file(SpanningRouter *router, const ManifestEntry *file, RowKind kind)
{
	return (Note){STORED_ROW, .kind = kind,
				  .place = {partition_number(router, file->partition), (int32) file->bucket}};
}

static void
note_keys(SpanningRouter *router, BatchSource *rows, Note note)
{
	int count = router->state->schema->primary_keys.count;

	for (Batch *batch; (batch = rows->next(rows)) != NULL;)
		for (int i = 0; i < batch->selection.count; i++)
		{
			batch_row(batch, batch->selection.rows[i], count, router->key);
			note_key(router, note);
		}
}

/* The splits are all of one bucket. */
static void
note_keys_of_bucket(SpanningRouter *router, const ScanSpec *spec, SplitArray splits)
{
	Note note = note_of_file(router, split_first_anchor(splits.items[0]), ROW_INSERT);
	MemoryContext context = context_create("Paimon stored keys");
	MemoryContext caller = MemoryContextSwitchTo(context);

	note_keys(router, scan_splits(spec, splits), note);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

static void
note_keys_of_file(SpanningRouter *router, const ScanSpec *spec, const Segment *segment)
{
	Note note = note_of_file(router, segment->anchor, ROW_DELETE);
	MemoryContext context = context_create("Paimon deleted keys");
	MemoryContext caller = MemoryContextSwitchTo(context);

	note_keys(router,
			  segment_reader_open(spec, segment, spec->columns, spec->filter, 0,
								  segment->anchor->file.row_count),
			  note);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

/*
 * Every key that the transaction has deleted is in one of its files: as a retraction, or as a dead
 * record (action/replace/edits.h). Their other keys do no harm, since those have a place.
 */
static void
note_vacated_places(SpanningRouter *router, ScanSpec spec)
{
	TableView with_dead_records = *spec.view;
	PartitionSet own = {.by_row = map_create()};
	SplitArray splits = {0};

	with_dead_records.deleted = NULL;
	spec.view = &with_dead_records;
	own_changes_apply_for_scan(spec.view->own, &(PartitionQuery){.columns = spec.columns},
							   spec.filter, &own);
	array_each(partition, own.all)
	{
		PartitionState deletions = {partition->row, partition->values};

		array_each(entry, partition->files)
			if (entry->file.retraction_count != 0 || entry->file.source == SOURCE_COMPACT)
				array_push(deletions.files, entry);
		if (deletions.files.count > 0)
			plan_partition(&spec, &deletions, &splits);
	}
	array_each(split, splits)
		array_each(segment, split->segments)
			note_keys_of_file(router, &spec, segment);
}

static bool
share_bucket(const Split *a, const Split *b)
{
	const ManifestEntry *left = split_first_anchor(a);
	const ManifestEntry *right = split_first_anchor(b);

	return left->bucket == right->bucket && bytes_equal(left->partition, right->partition);
}

/* Rows that readers do not see yet count too, as in Java's IndexBootstrap. */
static void
note_stored_keys(SpanningRouter *router)
{
	FieldArray keys = router->state->schema->primary_keys;
	ScanCounters counters = {0};
	ScanSpec spec = {router->state->view, keys, key_sieve_finish(router->sieve, keys), &counters,
					 .for_rewrite = true};
	SplitArray splits = plan_scan(&spec);

	for (int start = 0, end; start < splits.count; start = end)
	{
		for (end = start + 1;
			 end < splits.count && share_bucket(splits.items[start], splits.items[end]);)
			end++;
		note_keys_of_bucket(router, &spec, (SplitArray){splits.items + start, end - start});
	}
	note_vacated_places(router, spec);
}

static void
deliver(SpanningRouter *router, Note record, RowKind kind, Place place)
{
	Note delivery = {record.record, pg_bswap32(router->turn++), kind, place};

	sorter_add(router->deliveries, bytes_of(&delivery, sizeof(delivery)));
}

/* Counting the keys would take reading them all. There are no more of them than records. */
static IntegerArray
count_records(const TableView *view, const PartitionTarget *target)
{
	IntegerArray counts = {0};

	array_each(entry, target->state->files)
		if (entry->bucket >= 0 && entry->bucket <= LAST_DYNAMIC_BUCKET)
			count_in_bucket(&counts, entry->bucket, Min(entry->file.row_count, PG_UINT32_MAX));
	for (int bucket = 0; bucket < counts.count; bucket++)
		counts.items[bucket] += own_records_beyond_outline(view->own, target->stored->row, bucket);
	return counts;
}

/* Another writer could put the key anywhere meanwhile, so the premise is about all partitions. */
static Place
new_place(const SpanningRouter *router, int number)
{
	const TableView *view = router->state->view;
	Partition *partition = router->partitions.items[number];

	if (partition->filler == NULL)
	{
		const PartitionTarget *target = partition_target(router, partition);

		partition->filler = bucket_filler_create(view, target, count_records(view, target));
		target->change->premise.conditions |= PREMISE_KEY_RANGE_UNCHANGED;
	}
	return (Place){number, bucket_filler_next(partition->filler)};
}

/* NULL if the key has not left that partition. */
static const Place *
former_place(const SpanningRouter *router, int partition)
{
	for (int i = 0; i < router->vacated.count; i++)
		if (router->vacated.items[i].partition == partition)
			return &router->vacated.items[i];
	return NULL;
}

static void
vacate(SpanningRouter *router, Place place)
{
	if (former_place(router, place.partition) == NULL)
		array_push(router->vacated, place);
}

/* Which of the key's places is in the record's partition; or -1. Of several, its own row's. */
static int
find_place(const SpanningRouter *router, Place wanted)
{
	int found = -1;

	for (int i = 0; i < router->places.count; i++)
		if (router->places.items[i].partition == wanted.partition &&
			(found < 0 || router->places.items[i].bucket == wanted.bucket))
			found = i;
	return found;
}

static void
leave_other_partitions(SpanningRouter *router, Note record)
{
	const TableSchema *schema = router->state->schema;

	if (router->ignores_deletes)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"cannot move a key to another partition of Paimon table \"%s\": it has the option \"%s\"",
				router->state->view->table->name, option_key(schema, OPTION_IGNORE_DELETE)),
			errdetail("The old row would stay, and the key would be there twice."),
			errhint("Keep each key in the partition that it has."));
	array_each(place, router->places)
	{
		deliver(router, record, ROW_DELETE, place);
		vacate(router, place);
	}
	router->places.count = 0;
}

static void
place_record(SpanningRouter *router, Note record)
{
	MergeEngine engine = router->state->schema->engine;
	int found = find_place(router, record.place);

	router->turn = 0;
	if (found < 0 && router->places.count > 0)
	{
		if (engine == ENGINE_FIRST_ROW)
			return;
		if (engine == ENGINE_DEDUPLICATE && !is_retraction(record.kind))
			leave_other_partitions(router, record);
		else
			found = 0;
	}
	if (found < 0)
	{
		const Place *former = former_place(router, record.place.partition);

		found = 0;
		array_push(router->places,
				   former != NULL ? *former : new_place(router, record.place.partition));
	}
	deliver(router, record, record.kind, router->places.items[found]);

	/* After an UPDATE_BEFORE comes the same row again. */
	if (engine == ENGINE_DEDUPLICATE && record.kind == ROW_DELETE)
	{
		vacate(router, router->places.items[found]);
		router->places.items[found] = array_last(router->places);
		router->places.count--;
	}
}

static void
place_records(SpanningRouter *router)
{
	StringInfo current = &router->item;

	resetStringInfo(current);
	sorter_sort(router->keys);
	for (Bytes item; (item = sorter_next(router->keys)).data != NULL;)
	{
		Bytes key = bytes_of(item.data, item.size - sizeof(Note));
		Note note;

		memcpy(&note, item.data + key.size, sizeof(note));
		if (!bytes_equal(key, bytes_of_buffer(current)))
		{
			resetStringInfo(current);
			append_bytes(current, key.data, key.size);
			router->places.count = router->vacated.count = 0;
		}
		if (note.record != STORED_ROW)
			place_record(router, note);
		else if (note.kind == ROW_DELETE)
			vacate(router, note.place);
		else
			array_push(router->places, note.place);
	}
}

static void
dispatch_records(SpanningRouter *router)
{
	BatchSource *records = spool_read(router->backlog);
	Batch *batch = records->next(records);
	uint64 first = 1; /* the number of the batch's first record */

	sorter_sort(router->deliveries);
	for (Bytes item; (item = sorter_next(router->deliveries)).data != NULL;)
	{
		Partition *partition;
		Note note;

		memcpy(&note, item.data, sizeof(note));
		while (pg_bswap64(note.record) - first >= (uint64) batch->row_count)
		{
			first += batch->row_count;
			batch = records->next(records);
		}
		partition = router->partitions.items[note.place.partition];
		batch_row(batch, (int) (pg_bswap64(note.record) - first),
				  router->state->schema->fields.count, router->record);
		set_partition_values(router, partition);
		dispatch_record(router->router.dispatch, partition_target(router, partition),
						note.place.bucket, router->record, note.kind);
	}
	spool_clear(router->backlog);
}

static void
route_backlog(Router *base)
{
	SpanningRouter *router = container_of(base, SpanningRouter, router);

	if (router->record_count > 0)
		note_stored_keys(router);
	router->deliveries = sorter_create_within(router->state->memory_limit / 2);
	place_records(router);
	dispatch_records(router);
}

Router *
spanning_router_create(WriteState *state)
{
	const TableSchema *schema = state->schema;
	SpanningRouter *router = palloc(sizeof(SpanningRouter));

	*router = (SpanningRouter){
		.router = {dispatch_create(state, dynamic_bucket_count), hold_record, route_backlog},
		.state = state,
		.ignores_deletes = option_boolean(schema, OPTION_IGNORE_DELETE),
		.by_row = map_create(),
		.backlog = spool_start_run(state->spool),
		.sieve = key_sieve_create(schema->primary_keys),
		.keys = sorter_create_within(state->memory_limit / 2),
		.record = palloc0(record_columns(schema).count * sizeof(Value)),
		.key = palloc(schema->fields.count * sizeof(Value))};
	initStringInfo(&router->row);
	initStringInfo(&router->item);
	return &router->router;
}
