#include "action/replace/edits.h"

#include "action/lift/changelog.h"
#include "action/replace/record_finder.h"
#include "action/replace/rules.h"
#include "base/settings.h"
#include "read/plan/plan.h"
#include "table/schema/options.h"
#include "write/file/data_writer.h"
#include "write/key/key_sieve.h"
#include "write/sort/sort.h"

/* The last column of an edit. It has a byte for each field, which says if its value is new. */
static const Field new_columns_field = {.id = -3,
										.name = "new columns",
										.type = {.layout = LAYOUT_BYTES, .nullable = true},
										.position = -1};

/* Where streaming readers get the version of a row that they know. */
typedef enum LoggedVersion
{
	LOGGED_NEVER,
	LOGGED_AT_ONCE,			 /* it is the row itself */
	LOGGED_ABOVE_LEVEL_ZERO, /* the record at the lowest such level */
	LOGGED_AT_TOP_LEVEL
} LoggedVersion;

typedef struct EditedBucket
{
	const Anchor *anchor; /* of one of its files */
	SpoolRun *edits;
	SegmentArray files; /* those that can hold an edited key */
} EditedBucket;

typedef struct EditedPartition
{
	Bytes row;
	ArrayOf(EditedBucket *) buckets;
	Map *by_bucket;
} EditedPartition;

struct KeyedEdits
{
	MemoryContext context;
	const RowRules *rules;
	const TableSchema *schema;
	TableOperation operation;
	const AddressBook *addresses;
	size_t memory_limit; /* for each of two spools, a sort and a row group */

	const MergeRules *order; /* of edits, which have the record columns and new_columns_field */
	Spool *spool;
	Value *edit;
	bool *is_new;
	bool *places_row; /* by field: is it in the primary key or the partition key? */
	FieldArray keys;  /* those fields */
	KeySieve *sieve;

	ArrayOf(EditedPartition *) partitions;
	Map *by_partition;
};

typedef struct LevelOutput
{
	int64 level;
	SpoolRun *records;
} LevelOutput;

/* The state of keyed_edits_apply(). */
typedef struct Editor
{
	KeyedEdits *edits;
	const RowRules *rules;
	FileMaker *maker;
	RecordSink sink;
	void *argument;
	ScanSpec spec; /* the record columns, and then the address */
	bool always_replaces;
	bool applies_lone_records;
	LoggedVersion logged;
	int top_level;
	Bitmap *dead;
	Spool *spool;
	Value *key;
	Value *old_row;
	Value *new_row;

	/* Of the current bucket. */
	MemoryContext bucket_context;
	bool has_replaced;
	ArrayOf(LevelOutput) levels;
	SpoolRun *deleted_keys;
	Changelog *changelog; /* NULL until it is needed */
	BucketTarget target;
} Editor;

KeyedEdits *
keyed_edits_create(const RowRules *rules, TableOperation operation, const AddressBook *addresses)
{
	const TableSchema *schema = rules->schema;
	KeyedEdits *edits = palloc(sizeof(KeyedEdits));
	FieldArray columns = record_columns(schema);
	FieldArray keys = fields_copy(schema->primary_keys);

	array_push(columns, &new_columns_field);
	array_each(key, schema->partition_keys)
		fields_include(&keys, key);
	*edits = (KeyedEdits){.context = CurrentMemoryContext,
						  .rules = rules,
						  .schema = schema,
						  .operation = operation,
						  .addresses = addresses,
						  .memory_limit = maintenance_memory_limit() / 4,
						  .order = merge_rules_create(schema, columns),
						  .edit = palloc0(columns.count * sizeof(Value)),
						  .places_row = palloc0(schema->fields.count * sizeof(bool)),
						  .keys = keys,
						  .sieve = key_sieve_create(keys),
						  .is_new = palloc(schema->fields.count * sizeof(bool)),
						  .by_partition = map_create()};
	edits->spool = spool_create(columns, edits->memory_limit);
	array_each(key, keys)
		edits->places_row[key->position] = true;
	return edits;
}

static EditedBucket *
provide_bucket(KeyedEdits *edits, const Anchor *anchor)
{
	EditedPartition *partition = map_get(edits->by_partition, anchor->partition);
	Bytes number = bytes_of(&anchor->bucket, sizeof(anchor->bucket));
	EditedBucket *bucket;

	if (partition == NULL)
	{
		partition = palloc(sizeof(EditedPartition));
		*partition = (EditedPartition){anchor->partition, .by_bucket = map_create()};
		map_put(edits->by_partition, partition->row, partition);
		array_push(edits->partitions, partition);
	}
	bucket = map_get(partition->by_bucket, number);
	if (bucket == NULL)
	{
		bucket = palloc(sizeof(EditedBucket));
		*bucket = (EditedBucket){anchor, spool_start_run(edits->spool)};
		map_put(partition->by_bucket, number, bucket);
		array_push(partition->buckets, bucket);
	}
	return bucket;
}

void
keyed_edits_add(KeyedEdits *edits, int64 address, const Value *old_row, const Value *new_row)
{
	MemoryContext caller = MemoryContextSwitchTo(edits->context);
	FieldArray fields = edits->schema->fields;

	for (int i = 0; i < edits->keys.count; i++)
		edits->edit[i] = old_row[edits->keys.items[i]->position];
	key_sieve_add(edits->sieve, edits->edit);
	for (int i = 0; i < fields.count; i++)
	{
		edits->is_new[i] = new_row != NULL && value_compare(fields.items[i]->type.layout,
															&old_row[i], &new_row[i]) != 0;
		edits->edit[i] = edits->is_new[i]		? new_row[i]
						 : edits->places_row[i] ? old_row[i]
												: NULL_VALUE;
	}
	edits->edit[edits->order->columns.count - 1] =
		(Value){.bytes = bytes_of(edits->is_new, fields.count)};
	spool_append(provide_bucket(edits, address_book_anchor(edits->addresses, address))->edits,
				 edits->edit);
	MemoryContextSwitchTo(caller);
}

/* Readers of first-row are promised inserts alone. */
static LoggedVersion
logged_version(const TableSchema *schema)
{
	if (!produces_changelog(schema) || schema->engine == ENGINE_FIRST_ROW)
		return LOGGED_NEVER;
	if (option_is(schema, OPTION_CHANGELOG_PRODUCER, "input"))
		return LOGGED_AT_ONCE;
	return option_is(schema, OPTION_CHANGELOG_PRODUCER, "lookup") ? LOGGED_ABOVE_LEVEL_ZERO
																  : LOGGED_AT_TOP_LEVEL;
}

/* NULL if the key has records only below the level. */
static const StoredRecord *
lowest_from(StoredRecordArray records, int64 level)
{
	const StoredRecord *lowest = NULL;

	for (const StoredRecord *record = records.items; record < records.items + records.count;
		 record++)
		if (record->file->file.level >= level &&
			(lowest == NULL || record->file->file.level < lowest->file->file.level))
			lowest = record;
	return lowest;
}

static int
by_age(const void *a, const void *b, void *rules)
{
	return compare_record_ages(rules, *(const Value *const *) a, *(const Value *const *) b);
}

/* Merges the key's records into old_row, as a scan would. Returns false if it has no row. */
static bool
merge_old_row(const Editor *editor, StoredRecordArray records)
{
	const MergeRules *merge = editor->rules->merge;
	const StoredRecord *lifted = lowest_from(records, 1);
	ArrayOf(const Value *) counted = {0};

	array_each(record, records)
		if (record.file->file.level == 0 || !merge->levels_are_cumulative ||
			record.file == lifted->file)
			array_push(counted, record.values);
	if (counted.count == 0)
		return false;
	array_sort(counted, by_age, unconstify(MergeRules *, merge));
	if (lifted == NULL && editor->applies_lone_records)
		engine_apply(merge, counted.items, counted.count, editor->old_row);
	else if (!engine_fold(merge, counted.items, counted.count, editor->old_row))
		return false;
	return !is_retraction(editor->old_row[merge->kind].integer);
}

/* The version of the row that streaming readers have. NULL if they are to hear of it later. */
static const Value *
logged_row(const Editor *editor, StoredRecordArray records)
{
	const StoredRecord *logged;

	if (editor->logged == LOGGED_NEVER)
		return NULL;
	if (editor->logged == LOGGED_AT_ONCE)
		return editor->old_row;
	logged = lowest_from(records, editor->logged == LOGGED_AT_TOP_LEVEL ? editor->top_level : 1);
	return logged != NULL ? logged->values : NULL;
}

static void
log_replacement(Editor *editor, const Value *before, const Value *after)
{
	MemoryContext caller = MemoryContextSwitchTo(editor->bucket_context);

	if (editor->changelog == NULL)
		editor->changelog = changelog_create(editor->maker, editor->target);
	changelog_add(editor->changelog, before, after);
	MemoryContextSwitchTo(caller);
}

static SpoolRun *
output_at(Editor *editor, int64 level)
{
	MemoryContext caller;

	array_each(output, editor->levels)
		if (output.level == level)
			return output.records;
	caller = MemoryContextSwitchTo(editor->bucket_context);
	array_push(editor->levels, (LevelOutput){level, spool_start_run(editor->spool)});
	MemoryContextSwitchTo(caller);
	return array_last(editor->levels).records;
}

/* It blanks the old row. */
static void
note_deleted_key(const Editor *editor)
{
	array_each(field, editor->rules->schema->fields)
		if (field->type.nullable && !editor->edits->places_row[field->position])
			editor->old_row[field->position] = NULL_VALUE;
	spool_append(editor->deleted_keys, editor->old_row);
}

/* new_row is NULL if the row is deleted. */
static void
replace_row(Editor *editor, StoredRecordArray records, const Value *new_row)
{
	const Value *logged = logged_row(editor, records);
	int64 level = 0;

	array_each(record, records)
	{
		bitmap_add(editor->dead, record.values[editor->spec.columns.count - 1].integer);
		level = Max(level, record.file->file.level);
	}
	if (logged != NULL)
		log_replacement(editor, logged, new_row);
	if (new_row != NULL)
		spool_append(output_at(editor, level), new_row);
	else
		note_deleted_key(editor);
	editor->has_replaced = true;
}

static void
update_row(Editor *editor, const EditedBucket *bucket, StoredRecordArray stored, const Value *edit)
{
	const RowRules *rules = editor->rules;
	const uint8 *is_new = edit[editor->edits->order->columns.count - 1].bytes.data;
	Value *old_row = editor->old_row;
	Value *new_row = editor->new_row;
	Records records;

	old_row[rules->merge->kind] = (Value){.integer = ROW_INSERT};
	memcpy(new_row, old_row, rules->merge->columns.count * sizeof(Value));
	for (int i = 0; i < rules->schema->fields.count; i++)
		if (is_new[i])
			new_row[i] = edit[i];
	if (editor->always_replaces || update_would_lose(rules, old_row, new_row))
	{
		require_valid_replacement(rules, old_row, new_row);
		require_engine_holds(rules, old_row, new_row);
		replace_row(editor, stored, new_row);
		return;
	}
	records = records_of_update(rules, old_row, new_row);
	editor->sink(editor->argument, &records, (int) bucket->anchor->bucket);
}

static void
apply_edit(Editor *editor, const EditedBucket *bucket, RecordFinder *finder, const Value *edit)
{
	FieldArray keys = editor->rules->schema->sort_keys;
	StoredRecordArray stored;

	for (int i = 0; i < keys.count; i++)
		editor->key[i] = edit[keys.items[i]->position];
	stored = record_finder_find(finder, editor->key);

	/* A trigger, or another part of the statement, may have deleted it. */
	if (!merge_old_row(editor, stored))
		return;
	if (editor->edits->operation == OP_UPDATE)
		update_row(editor, bucket, stored, edit);
	else if (editor->always_replaces)
		replace_row(editor, stored, NULL);
	else
	{
		Records records = records_of_delete(editor->rules, editor->old_row);

		editor->sink(editor->argument, &records, (int) bucket->anchor->bucket);
	}
}

static void
apply_in_key_order(Editor *editor, const EditedBucket *bucket)
{
	const KeyedEdits *edits = editor->edits;
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext row_context = context_create("Paimon edited row");
	SpoolRunArray runs =
		sort_into_runs(edits->order, spool_read(bucket->edits), edits->spool, edits->memory_limit);
	RecordFinder *finder = record_finder_open(&editor->spec, bucket->files);
	BatchSource *sorted;

	spool_clear(bucket->edits);
	sorted = merge_spooled_runs(edits->order, runs, edits->spool, filter_junction(FILTER_AND));
	for (Batch *batch; (batch = sorted->next(sorted)) != NULL;)
		for (int i = 0; i < batch->selection.count; i++)
		{
			batch_row(batch, batch->selection.rows[i], edits->order->columns.count, edits->edit);
			MemoryContextSwitchTo(row_context);
			apply_edit(editor, bucket, finder, edits->edit);
			MemoryContextSwitchTo(caller);
			MemoryContextReset(row_context);
		}
	array_each(run, runs)
		spool_clear(run);
}

/* Under sequence.snapshot-ordering, only a compaction's files have numbers of their own. */
static EntryArray
write_records(const Editor *editor, SpoolRun *records, int64 level)
{
	BucketTarget target = editor->target;
	DataWriter *writer;

	target.level = (int) level;
	target.source = SOURCE_COMPACT;
	writer = data_writer_create(editor->maker, target);
	data_writer_drain(writer, spool_read(records));
	spool_clear(records);
	return data_writer_finish(writer);
}

static void
write_deleted_keys(const Editor *editor, PartitionChange *change)
{
	const TableView *view = editor->spec.view;
	EntryArray files = write_records(editor, editor->deleted_keys, 0);

	array_each(entry, files)
	{
		int64 first = address_book_assign(view->addresses, view->schema, entry);

		CHECK_FOR_INTERRUPTS();
		for (int64 position = 0; position < entry->file.row_count; position++)
			bitmap_add(editor->dead, first + position);
		array_push(change->added, entry);
	}
}

/* NULL if it has replaced no row. */
static PartitionChange *
edit_bucket(Editor *editor, const EditedBucket *bucket)
{
	const TableSchema *schema = editor->rules->schema;
	MemoryContext caller = MemoryContextSwitchTo(editor->bucket_context);
	PartitionChange *change = change_create_write(bucket->anchor->partition);

	editor->target =
		(BucketTarget){.partition = change->partition,
					   .bucket = (int) bucket->anchor->bucket,
					   .total_buckets = (int) bucket->files.items[0]->anchor->total_buckets,
					   .name_prefix = data_file_prefix(schema),
					   .memory_limit = editor->edits->memory_limit,
					   .is_compaction = true};
	editor->has_replaced = false;
	editor->changelog = NULL;
	memset(&editor->levels, 0, sizeof(editor->levels));
	apply_in_key_order(editor, bucket);

	if (editor->changelog != NULL)
		change->changelog = changelog_finish(editor->changelog);
	array_each(output, editor->levels)
		array_push_all(change->added, write_records(editor, output.records, output.level));
	if (editor->edits->operation == OP_DELETE)
		write_deleted_keys(editor, change);
	MemoryContextSwitchTo(caller);
	change = editor->has_replaced ? change_copy(change, schema->origin) : NULL;
	MemoryContextReset(editor->bucket_context);
	return change;
}

static void
find_files(const Editor *editor)
{
	SplitArray splits = plan_scan(&editor->spec);

	array_each(split, splits)
		array_each(segment, split->segments)
		{
			const EditedPartition *partition =
				map_get(editor->edits->by_partition, segment->anchor->partition);
			EditedBucket *bucket =
				partition != NULL ? map_get(partition->by_bucket, entry_bucket_key(segment->anchor))
								  : NULL;

			if (bucket != NULL)
				array_push(bucket->files, segment);
		}
}

static void
edit_partition(Editor *editor, const EditedPartition *partition, PartitionChangeArray *changes)
{
	const TableView *view = editor->spec.view;
	const PartitionState *name =
		partition_create(view->schema, partition->row, view->schema->origin);

	array_each(bucket, partition->buckets)
	{
		PartitionChange *change = bucket->files.count > 0 ? edit_bucket(editor, bucket) : NULL;

		if (change == NULL)
			continue;
		change->replaces_rows = true;
		change->premise.conditions |= PREMISE_BUCKET_COUNT | PREMISE_ROWS_KEPT;
		change->premise.guarded =
			guard_require(view->guard, OP_REPLACE_ROWS, name, settings.jobs_are_stopped);
		array_push(*changes, change);
	}
}

Replacements
keyed_edits_apply(KeyedEdits *edits, const TableView *view, FileMaker *maker, RecordSink sink,
				  void *argument)
{
	const RowRules *rules = edits->rules;
	const TableSchema *schema = edits->schema;
	ScanCounters counters = {0};
	Editor editor = {
		edits,
		rules,
		maker,
		sink,
		argument,
		.spec = {view, record_columns(schema), key_sieve_finish(edits->sieve, schema->fields),
				 &counters, .for_rewrite = true},
		.always_replaces = always_replaces_rows(schema, edits->operation),
		.applies_lone_records = hides_level_zero(schema) && !engine_picks(rules->merge),
		.logged = logged_version(schema),
		.top_level = top_level(schema),
		.dead = bitmap_create(),
		.spool = spool_create(rules->merge->columns, edits->memory_limit),
		.key = row_create(rules),
		.old_row = row_create(rules),
		.new_row = row_create(rules),
		.bucket_context = context_create("Paimon edited bucket")};
	Replacements result = {0};

	editor.deleted_keys = spool_start_run(editor.spool);
	array_push(editor.spec.columns, &row_address_field);
	find_files(&editor);
	array_each(partition, edits->partitions)
		edit_partition(&editor, partition, &result.changes);
	if (result.changes.count > 0)
		result.dead = editor.dead;
	spool_close(editor.spool);
	spool_close(edits->spool);
	return result;
}
