#include "action/lift/key_walk.h"

#include "read/scan.h"
#include "write/sort/staged_merge.h"

/* A sorted run. It has a key more than once if it is several runs joined. */
typedef struct Run
{
	int64 level;
	SplitArray files;
	SpoolRun *spooled; /* in their place; or NULL */
} Run;

typedef ArrayOf(Run) RunArray;

typedef struct RunCursor
{
	int64 level;
	BatchSource *source;
	Batch *batch; /* NULL once the run has ended */
	int index;	  /* in its selection */
	Value *record;
} RunCursor;

struct KeyWalk
{
	MemoryContext context;
	const MergeRules *rules;
	ArrayOf(RunCursor *) cursors;
	Spool *spool; /* to close at the end; or NULL */

	LeveledRecordArray records;
	ArrayOf(Value *) rooms; /* their values, and room for as many more as a key has ever had */
	int detached_count;		/* the first so many no longer borrow from a batch */
	MemoryContext detached;
};

static void
load_record(const KeyWalk *walk, RunCursor *cursor)
{
	batch_row(cursor->batch, cursor->batch->selection.rows[cursor->index],
			  walk->rules->columns.count, cursor->record);
}

static void
load_batch(const KeyWalk *walk, RunCursor *cursor)
{
	cursor->batch = cursor->source->next(cursor->source);
	cursor->index = 0;
	if (cursor->batch != NULL)
		load_record(walk, cursor);
}

static Value *
create_room(const KeyWalk *walk)
{
	return MemoryContextAlloc(walk->context, walk->rules->columns.count * sizeof(Value));
}

static KeyWalk *
open_runs(const ScanSpec *spec, const MergeRules *rules, const Run *runs, int count)
{
	KeyWalk *walk = palloc(sizeof(KeyWalk));

	*walk = (KeyWalk){CurrentMemoryContext, rules,
					  .detached = context_create("Paimon records of a key")};
	for (const Run *run = runs; run < runs + count; run++)
	{
		RunCursor *cursor = palloc(sizeof(RunCursor));

		*cursor = (RunCursor){run->level,
							  run->spooled != NULL ? spool_read(run->spooled)
												   : scan_splits(spec, run->files),
							  .record = create_room(walk)};
		array_push(walk->cursors, cursor);
		load_batch(walk, cursor);
	}
	return walk;
}

static void
detach_records(KeyWalk *walk)
{
	FieldArray columns = walk->rules->columns;

	MemoryContextSwitchTo(walk->detached);
	for (; walk->detached_count < walk->records.count; walk->detached_count++)
	{
		Value *values = walk->rooms.items[walk->detached_count];

		for (int i = 0; i < columns.count; i++)
			values[i] = value_copy(columns.items[i]->type.layout, values[i]);
	}
	MemoryContextSwitchTo(walk->context);
}

/* The cursor gives up its record in exchange for an empty room, and goes on to the next. */
static void
take_record(KeyWalk *walk, RunCursor *cursor)
{
	Value *taken = cursor->record;
	int place = walk->records.count;

	if (place == walk->rooms.count)
		array_push(walk->rooms, create_room(walk));
	cursor->record = walk->rooms.items[place];
	walk->rooms.items[place] = taken;
	array_push(walk->records, (LeveledRecord){taken, cursor->level});

	if (++cursor->index < cursor->batch->selection.count)
		load_record(walk, cursor);
	else
	{
		detach_records(walk);
		load_batch(walk, cursor);
	}
}

LeveledRecordArray *
key_walk_next(KeyWalk *walk)
{
	MemoryContext caller = MemoryContextSwitchTo(walk->context);
	RunCursor *least = NULL;

	if (walk->detached_count > 0)
		MemoryContextReset(walk->detached);
	walk->records.count = walk->detached_count = 0;
	array_each(cursor, walk->cursors)
		if (cursor->batch != NULL &&
			(least == NULL || compare_record_keys(walk->rules, cursor->record, least->record) < 0))
			least = cursor;
	if (least != NULL)
		take_record(walk, least);
	else if (walk->spool != NULL)
		spool_close(walk->spool);
	array_each(cursor, walk->cursors)
		while (cursor->batch != NULL &&
			   compare_record_keys(walk->rules, cursor->record, walk->rooms.items[0]) == 0)
			take_record(walk, cursor);
	MemoryContextSwitchTo(caller);
	return least != NULL ? &walk->records : NULL;
}

/*
 * The records are not merged, since an engine can come to another row if it meets them in groups.
 */
static Run
join_runs(const ScanSpec *spec, const MergeRules *rules, const Run *runs, int count, Spool *spool)
{
	Run joined = {.spooled = spool_start_run(spool)};
	MemoryContext context = context_create("Paimon merge stage");
	MemoryContext caller = MemoryContextSwitchTo(context);
	KeyWalk *walk = open_runs(spec, rules, runs, count);

	for (const LeveledRecordArray *records; (records = key_walk_next(walk)) != NULL;)
		array_each(record, *records)
			spool_append(joined.spooled, record.values);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	for (int i = 0; i < count; i++)
		if (runs[i].spooled != NULL)
			spool_clear(runs[i].spooled);
	return joined;
}

KeyWalk *
key_walk_open(const ScanSpec *spec, const MergeRules *rules, const Split *section,
			  size_t memory_limit)
{
	Run *all = palloc0(section->run_count * sizeof(Run));
	int at_once = runs_at_once(spec);
	RunArray lowest = {0};
	RunArray runs = {0};
	Spool *spool = NULL;
	KeyWalk *walk;
	int first = 0;

	array_each(segment, section->segments)
	{
		all[segment->run].level = segment->anchor->file.level;
		array_push(all[segment->run].files, split_of_segment(segment));
	}

	/* Only level 0 can have more than one run. */
	for (int i = 0; i < section->run_count; i++)
	{
		if (all[i].level == 0)
			array_push(lowest, all[i]);
		else
			array_push(runs, all[i]);
	}
	for (; lowest.count - first > at_once; first += at_once)
	{
		Run joined;

		if (spool == NULL)
			spool = spool_create(rules->columns, memory_limit);
		joined = join_runs(spec, rules, lowest.items + first, at_once, spool);
		array_push(lowest, joined);
	}
	for (; first < lowest.count; first++)
		array_push(runs, lowest.items[first]);

	walk = open_runs(spec, rules, runs.items, runs.count);
	walk->spool = spool;
	return walk;
}
