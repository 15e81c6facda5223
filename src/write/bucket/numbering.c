#include "write/bucket/numbering.h"

#include "base/settings.h"
#include "table/jobs/floor.h"
#include "table/jobs/hazard.h"
#include "table/schema/options.h"
#include "write/key/key_search.h"
#include "write/sort/sort.h"

/* Java reads, looks up and compacts negative numbers like any others. */
#define NEW_KEY_SEQUENCE (-(INT64CONST(1) << 62))

struct Numbering
{
	const WriteState *state;
	const MergeRules *rules;
	const PartitionTarget *target;
	int bucket;
	Company company;
	bool is_by_key; /* or else all records get one number */

	/* The bounds of the bucket's files, the transaction's own included. */
	bool has_files;
	int64 least;
	int64 greatest;

	/* The highest numbers given so far. */
	int64 highest_addition;
	int64 highest_retraction;
};

typedef struct NumberedSource
{
	BatchSource source;
	BatchSource *records;
	int column;
	int64 cells[BATCH_ROWS];

	/* Only for numbering by key. */
	Numbering *numbering;
	BatchSource *ahead; /* the same records, for their keys */
	KeySearch *search;
	int place; /* of the next record's key, in the search */
	MemoryContext scratch;
} NumberedSource;

static int64
number_after(const Numbering *numbering, int64 number)
{
	if (number == PG_INT64_MAX)
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("bucket %d of Paimon table \"%s\" has used up its sequence numbers",
					   numbering->bucket, numbering->state->view->table->name));
	return number + 1;
}

Numbering *
numbering_create(const WriteState *state, const MergeRules *rules, const PartitionTarget *target,
				 int bucket)
{
	Numbering *numbering = palloc(sizeof(Numbering));
	Company company =
		guard_company(state->view->guard, target->stored->row, settings.jobs_are_stopped);

	*numbering = (Numbering){.state = state,
							 .rules = rules,
							 .target = target,
							 .bucket = bucket,
							 .company = company,
							 .is_by_key = !sequences_are_snapshot_ids(state->schema) &&
										  state->operation != OP_COMPACT &&
										  (state->operation != OP_INSERT || company.has_writer),
							 .least = PG_INT64_MAX,
							 .greatest = PG_INT64_MIN,
							 .highest_addition = PG_INT64_MIN,
							 .highest_retraction = PG_INT64_MIN};
	array_each(entry, target->state->files)
		if (entry->bucket == bucket)
		{
			numbering->has_files = true;
			numbering->least = Min(numbering->least, entry->file.min_sequence);
			numbering->greatest = Max(numbering->greatest, entry->file.max_sequence);
		}
	if (!numbering->has_files)
		numbering->greatest = EMPTY_BUCKET_SEQUENCE;
	return numbering;
}

static Batch *
with_numbers(NumberedSource *numbered, Batch *batch)
{
	if (batch != NULL)
		batch_replace_column(batch, numbered->column,
							 (Vector){.layout = LAYOUT_INTEGER, .cells = numbered->cells});
	return batch;
}

static Batch *
next_with_one_number(BatchSource *source)
{
	NumberedSource *numbered = container_of(source, NumberedSource, source);

	return with_numbers(numbered, numbered->records->next(numbered->records));
}

static NumberedSource *
with_one_number(const Numbering *numbering, BatchSource *records, int64 number)
{
	NumberedSource *numbered = palloc(sizeof(NumberedSource));

	numbered->source.next = next_with_one_number;
	numbered->records = records;
	numbered->column = numbering->rules->sequence;
	for (int row = 0; row < BATCH_ROWS; row++)
		numbered->cells[row] = number;
	return numbered;
}

BatchSource *
number_logged_records(const Numbering *numbering, BatchSource *records)
{
	return &with_one_number(numbering, records, number_after(numbering, numbering->greatest))
				->source;
}

static void
search_for_next_keys(NumberedSource *numbered)
{
	const Numbering *numbering = numbered->numbering;
	MemoryContext caller;
	EntryArray files;

	key_search_reset(numbered->search);
	numbered->place = 0;
	for (Batch *batch; (batch = numbered->ahead->next(numbered->ahead)) != NULL;)
		if (!key_search_add(numbered->search, batch))
			break;

	caller = MemoryContextSwitchTo(numbered->scratch);
	files = own_changes_newest_files(numbering->state->view->own, numbering->target->stored,
									 key_search_filter(numbered->search));
	array_each(entry, files)
		if (entry->bucket == numbering->bucket)
			key_search_read(numbered->search, entry);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(numbered->scratch);
}

static Batch *
next_numbered_by_key(BatchSource *source)
{
	NumberedSource *numbered = container_of(source, NumberedSource, source);
	Numbering *numbering = numbered->numbering;
	Batch *batch = numbered->records->next(numbered->records);
	const Vector *kinds = batch != NULL ? batch_column(batch, numbering->rules->kind) : NULL;

	for (int i = 0; batch != NULL && i < batch->selection.count; i++)
	{
		int row = batch->selection.rows[i];
		int64 *highest = is_retraction(vector_integer(kinds, row)) ? &numbering->highest_retraction
																   : &numbering->highest_addition;
		int64 found;

		if (numbered->place == key_search_count(numbered->search))
			search_for_next_keys(numbered);
		found = key_search_result(numbered->search, numbered->place++);
		numbered->cells[row] =
			found != KEY_NOT_FOUND ? number_after(numbering, found) : NEW_KEY_SEQUENCE;
		*highest = Max(*highest, numbered->cells[row]);
	}
	return with_numbers(numbered, batch);
}

/* The records are read twice, so they must be in one run. */
static BatchSource *
number_by_key(Numbering *numbering, SpoolRun *run)
{
	NumberedSource *numbered = with_one_number(numbering, spool_read(run), 0);

	numbered->source.next = next_numbered_by_key;
	numbered->numbering = numbering;
	numbered->ahead = spool_read(run);
	numbered->search =
		key_search_create(numbering->state->view, numbering->state->memory_limit / 2);
	numbered->place = 0;
	numbered->scratch = context_create("Paimon files to search");
	return &numbered->source;
}

static SpoolRun *
join_runs(const Numbering *numbering, BatchSource *merged, SpoolRunArray *runs)
{
	SpoolRun *joined = spool_start_run(numbering->state->spool);

	for (Batch *batch; (batch = merged->next(merged)) != NULL;)
		spool_append_batch(joined, batch);
	array_each(run, *runs)
		spool_clear(run);
	runs->count = 0;
	array_push(*runs, joined);
	return joined;
}

BatchSource *
number_sorted_records(Numbering *numbering, SpoolRunArray *runs)
{
	BatchSource *merged;

	if (numbering->is_by_key && numbering->has_files && runs->count == 1)
		return number_by_key(numbering, runs->items[0]);
	merged = merge_spooled_runs(numbering->rules, *runs, numbering->state->spool,
								filter_junction(FILTER_AND));
	if (numbering->is_by_key && numbering->has_files)
		return number_by_key(numbering, join_runs(numbering, merged, runs));
	numbering->highest_addition =
		numbering->is_by_key ? NEW_KEY_SEQUENCE : number_after(numbering, numbering->greatest);
	return &with_one_number(numbering, merged, numbering->highest_addition)->source;
}

static int64
find_floor(const Numbering *numbering)
{
	return numbering->company.has_writer
			   ? bucket_floor(numbering->state->view->guard, numbering->target->stored,
							  numbering->bucket)
			   : NO_FLOOR;
}

/*
 * A retraction may tie with the job's next record, if that record is sure to win or is a retraction
 * too. But older releases read such a tie wrong, so we do without where we can make room instead.
 */
static bool
retractions_may_tie(const Numbering *numbering)
{
	return newest_record_decides(numbering->state->schema) &&
		   !leaves_compaction_to_us(numbering->company) && !numbering->company.has_old_release;
}

static int64
needed_floor(const Numbering *numbering)
{
	int64 retraction = numbering->highest_retraction;

	if (retraction != PG_INT64_MIN && retractions_may_tie(numbering))
		retraction--;
	return Max(numbering->highest_addition, retraction);
}

/*
 * A file that has such a retraction must not claim its number, or a lookup would try it before the
 * job's next one. Nor may the first file of a bucket claim more than a job has come to.
 */
static int64
claimed_greatest(const Numbering *numbering)
{
	int64 needed = needed_floor(numbering);
	int64 greatest = numbering->has_files ? numbering->greatest
										  : Min(numbering->greatest, find_floor(numbering));

	if (numbering->highest_retraction > Max(needed, greatest) && find_floor(numbering) != needed)
		return numbering->highest_retraction;
	return Max(needed, greatest);
}

static int64
claimed_least(const Numbering *numbering)
{
	int64 snapshots = Min(Max(view_snapshot_id(numbering->state->view), 0), -NEW_KEY_SEQUENCE / 2);

	return Max(Min(NEW_KEY_SEQUENCE - snapshots, numbering->least), PG_INT64_MIN + 1) - 1;
}

void
numbering_finish(const Numbering *numbering, EntryArray files)
{
	PartitionChange *change = numbering->target->change;

	if (numbering->is_by_key)
	{
		int64 least = claimed_least(numbering);
		int64 greatest = claimed_greatest(numbering);

		array_each(entry, files)
		{
			unconstify(DataFile *, &entry->file)->min_sequence = least;
			unconstify(DataFile *, &entry->file)->max_sequence = greatest;
		}
	}
	array_push_all(change->added, files);
	if (sequences_are_snapshot_ids(numbering->state->schema) || files.count == 0)
		return;
	change->premise.conditions |= PREMISE_KEYS_UNWRITTEN;
	array_push(change->floors_needed, (BucketNumber){numbering->bucket, needed_floor(numbering)});
}
