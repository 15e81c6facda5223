/*
 * Java replays the files by their creation time, which is a writer's wall clock. That can go back,
 * and two writers' clocks need not agree. So here the snapshot that added a file comes first.
 */
#include "action/postpone/replay.h"

#include "base/settings.h"
#include "read/scan.h"
#include "read/segment_reader.h"
#include "table/jobs/snapshot_walk.h"
#include "table/manifest/manifest_reader.h"
#include "table/schema/options.h"
#include "table/value/bucket.h"
#include "write/bucket/dispatch.h"
#include "write/bucket/keyed_bucket.h"

/* Before all that are retained. */
#define EXPIRED_ARRIVAL 0

typedef struct PendingFile
{
	const ManifestEntry *entry;
	int64 arrival; /* a snapshot's id */
	int place;	   /* in the manifests, where a writer lists its files in order */
} PendingFile;

typedef struct Replay
{
	WriteState state;
	PartitionTarget target;
	KeyedWriter *writer;
	BucketFunction *function;
	ScanSpec spec;
	int kind_column;
	Value *record;
	Value *key;
} Replay;

/* Returns how many of the files it has found. A snapshot that is being expired has none. */
static int
note_arrivals(const Table *table, const TableSnapshot *snapshot, Map *arrivals)
{
	ManifestMetaArray manifests = {0};
	int found = 0;

	if (!manifest_list_read_if_present(table, snapshot->delta, &manifests))
		return 0;
	array_each(manifest, manifests)
	{
		ManifestReader *reader = manifest->min_bucket <= POSTPONED_BUCKET
									 ? manifest_open_if_present(table, manifest)
									 : NULL;

		for (const ManifestEntry *entry; reader != NULL && (entry = manifest_next(reader)) != NULL;)
		{
			int64 *arrival = map_get(arrivals, bytes_of_string(entry->file.name));

			if (arrival != NULL && *arrival == EXPIRED_ARRIVAL && entry->kind == ENTRY_ADD)
			{
				*arrival = snapshot->id;
				found++;
			}
		}
	}
	return found;
}

Map *
find_arrivals(const TableView *view, EntryArray files)
{
	int64 *ids = palloc0(files.count * sizeof(int64));
	Map *arrivals = map_create();
	const TableSnapshot *snapshot = view->snapshot;
	SnapshotWalk walk = snapshot_walk_begin(view->table, snapshot);
	MemoryContext scratch = context_create("Paimon pending files' commits");

	for (int i = 0; i < files.count; i++)
		map_put(arrivals, bytes_of_string(files.items[i]->file.name), &ids[i]);
	for (int missing = files.count; missing > 0 && snapshot != NULL;)
	{
		MemoryContext caller = MemoryContextSwitchTo(scratch);

		if (strcmp(snapshot->commit_kind, "COMPACT") != 0)
			missing -= note_arrivals(view->table, snapshot, arrivals);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(scratch);
		if (missing > 0)
			snapshot = snapshot_walk_next(&walk);
	}
	snapshot_walk_end(&walk);
	MemoryContextDelete(scratch);
	return arrivals;
}

static int
by_age(const void *a, const void *b, void *unused)
{
	const PendingFile *left = a;
	const PendingFile *right = b;
	int order = THREE_WAY(left->arrival, right->arrival);

	if (order == 0)
		order = THREE_WAY(left->entry->file.creation_time, right->entry->file.creation_time);
	return order != 0 ? order : THREE_WAY(left->place, right->place);
}

/* As Java's RowKindFilter, since the options may have been set after the files were written. */
static Filter *
kinds_to_keep(const TableSchema *schema, int kind_column)
{
	Filter *filter = filter_junction(FILTER_AND);

	if (option_boolean(schema, OPTION_IGNORE_DELETE))
		return without_retractions(filter, kind_column);
	if (option_boolean(schema, OPTION_IGNORE_UPDATE_BEFORE))
		filter_add(filter, filter_compare(kind_column, LAYOUT_INTEGER, COMPARE_UNEQUAL,
										  (Value){.integer = ROW_UPDATE_BEFORE}));
	return filter;
}

static Replay *
replay_create(const TableView *view, int bucket_count, FileMaker *maker,
			  const PartitionState *partition)
{
	const TableSchema *schema = view->schema;
	Replay *replay = palloc0(sizeof(Replay));
	FieldArray columns = fields_copy(schema->fields);

	/* A statement that folds may have half of the memory in use. */
	size_t memory_limit = maintenance_memory_limit() / 4;

	replay->state = (WriteState){.context = CurrentMemoryContext,
								 .scratch = context_create("Paimon bucket writing"),
								 .view = view,
								 .schema = schema,
								 .maker = maker,
								 .operation = OP_COMPACT,
								 .memory_limit = memory_limit,
								 .spool = spool_create(record_columns(schema), memory_limit)};
	replay->target = (PartitionTarget){.stored = partition,
									   .state = partition,
									   .bucket_count = bucket_count,
									   .change = change_create_write(partition->row),
									   .by_bucket = map_create()};
	replay->writer = keyed_writer_create(&replay->state);
	replay->function = bucket_function_require(schema);
	replay->kind_column = fields_include(&columns, &value_kind_field);
	replay->spec = (ScanSpec){view, columns, kinds_to_keep(schema, replay->kind_column),
							  palloc0(sizeof(ScanCounters)), .for_rewrite = true};
	replay->record = palloc(columns.count * sizeof(Value));
	replay->key = palloc(replay->function->keys.count * sizeof(Value));
	return replay;
}

static void
route_batch(Replay *replay, Batch *batch)
{
	const Value *record = replay->record;

	for (int i = 0; i < batch->selection.count; i++)
	{
		Destination *destination;
		int64 hash;

		batch_row(batch, batch->selection.rows[i], replay->spec.columns.count, replay->record);
		hash =
			bucket_hash(replay->function, pick_values(replay->function->keys, record, replay->key));
		destination = destination_provide(&replay->state, &replay->target,
										  bucket_of_hash(hash, replay->target.bucket_count));
		keyed_bucket_add(replay->writer, destination, record,
						 (RowKind) record[replay->kind_column].integer);
		destination->row_count++;
	}
}

static void
route_file(Replay *replay, const ManifestEntry *entry)
{
	const WriteState *state = &replay->state;
	BatchSource *records;

	MemoryContextSwitchTo(state->scratch);
	records = segment_reader_open(&replay->spec, segment_of_file(entry), replay->spec.columns,
								  replay->spec.filter, 0, entry->file.row_count);
	for (Batch *batch; (batch = records->next(records)) != NULL;)
	{
		MemoryContextSwitchTo(state->context);
		route_batch(replay, batch);
		MemoryContextSwitchTo(state->scratch);
	}
	MemoryContextSwitchTo(state->context);
	MemoryContextReset(state->scratch);
}

void
replay_pending_files(const TableView *view, Map *arrivals, int bucket_count, FileMaker *maker,
					 PartitionChange *change)
{
	MemoryContext context = context_create("Paimon fold");
	MemoryContext caller = MemoryContextSwitchTo(context);
	Replay *replay = replay_create(view, bucket_count, maker, change->premise.seen);
	ArrayOf(PendingFile) files = {0};
	const PartitionChange *written;

	array_each(entry, change->removed)
	{
		const int64 *arrival = map_get(arrivals, bytes_of_string(entry->file.name));

		array_push(files,
				   (PendingFile){entry, arrival != NULL ? *arrival : EXPIRED_ARRIVAL, files.count});
	}
	array_sort(files, by_age, NULL);
	array_each(file, files)
		if (file.entry->file.row_count > 0)
			route_file(replay, file.entry);
	array_each(destination, replay->target.destinations)
		keyed_bucket_write(replay->writer, &replay->target, destination);
	spool_close(replay->state.spool);

	MemoryContextSwitchTo(caller);
	written = change_copy(replay->target.change, view->schema->origin);
	change->added = written->added;
	change->changelog = written->changelog;
	MemoryContextDelete(context);
}
