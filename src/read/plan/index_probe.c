#include "read/plan/index_probe.h"

#include "base/file_limits.h"
#include "base/settings.h"
#include "format/file_index/bitmap_index.h"
#include "read/plan/column_group.h"
#include "table/manifest/file_columns.h"
#include "table/manifest/lineage.h"
#include "table/manifest/paths.h"
#include "table/schema/file_index_options.h"

/* What one read costs, in the bytes that could be read in that time. */
#define LOCAL_READ_COST (INT64CONST(8) * 1024)
#define REQUEST_COST ((int64) MEGABYTE)

/* A few bits of a Bloom filter; or a bitmap index's directory, a block and a bitmap. */
#define READS_PER_KEY 3

/*
 * A scan without an index fetches only the filtered columns of a file that has no match. We take
 * them to be this part of it, and spend no more on its index in an object store.
 */
#define SAVED_FRACTION 8
#define MIN_SAVED_SIZE (INT64CONST(256) * 1024)

#define MAX_FIRST_PIECE ((int64) (2 * MEGABYTE))
#define MAX_LOADED_SIZE ((int64) (16 * MEGABYTE))

/* Each key is looked up for each file. */
#define MAX_KEYS 10000

typedef struct Probe
{
	const ScanSpec *spec;
	const Segment *segment;
	FieldArray columns;
	IndexReach reach;
	bool is_slow;
	bool only_prefetches;
	Map *containers; /* by the name of their data file; NULL until one is opened */
} Probe;

/* One condition on one column, and the indexes that may answer it. */
typedef struct Question
{
	const Filter *leaf;
	const Field *field;
	const ManifestEntry *entry;
	const Field *stored; /* the field as that file has it */
	bool may_have[FILE_INDEX_KIND_COUNT];

	/* The only values that pass, if the condition names them. */
	bool names_values;
	const Value *values;
	int value_count;

	ColumnStats *stats; /* by column, for testing a key */
} Question;

/* Java fails on a file with two. */
static const char *
index_file_name(const DataFile *file)
{
	const char *found = NULL;

	array_each(name, file->extra_files)
	{
		if (!string_ends_with(name, FILE_INDEX_SUFFIX))
			continue;
		if (found != NULL)
			return NULL;
		found = name;
	}
	return found;
}

static int64
saved_size(const ManifestEntry *entry)
{
	return entry->file.size / SAVED_FRACTION;
}

/*
 * Its size is not in the manifest. This much of it is fetched ahead, so that nothing waits for it.
 */
static FileRange
first_piece(const ManifestEntry *entry)
{
	return (FileRange){0, Min(saved_size(entry), MAX_FIRST_PIECE)};
}

static bool
has_container(const Probe *probe, const ManifestEntry *entry)
{
	return entry->file.embedded_index.size > 0 ||
		   (probe->reach == ALL_INDEXES && index_file_name(&entry->file) != NULL &&
			(!probe->is_slow || saved_size(entry) >= MIN_SAVED_SIZE));
}

static const Origin *
container_origin(const Probe *probe, const ManifestEntry *entry)
{
	const TableView *view = probe->spec->view;

	return extra_file_origin(entry, data_file_origin(view->table, view->schema, entry),
							 index_file_name(&entry->file));
}

static InputFile *
open_container(Probe *probe, const ManifestEntry *entry)
{
	const TableView *view = probe->spec->view;
	InputFile *file;

	if (entry->file.embedded_index.size > 0)
		return input_of_bytes(entry->file.embedded_index, entry->provenance.origin != NULL
															  ? entry->provenance.origin
															  : view->schema->origin);
	if (probe->containers == NULL)
		probe->containers = map_create();
	file = map_get(probe->containers, bytes_of_string(entry->file.name));
	if (file == NULL)
	{
		file = input_open_part(view->table->catalog.storage, container_origin(probe, entry),
							   first_piece(entry));
		map_put(probe->containers, bytes_of_string(entry->file.name), file);
	}
	return file;
}

/*
 * An index has the values that the writer was given, and ORC does not give all of them back. It
 * trims or cuts a string of limited length, and passes times through the JVM's zone and calendar.
 */
static bool
reads_as_indexed(const ManifestEntry *entry, const DataType *type)
{
	return !string_ends_with(entry->file.name, ".orc") ||
		   !(type_is_timestamp(type) || type->kind == TYPE_DATE ||
			 (type_is_string(type) && type->precision != UNLIMITED_LENGTH));
}

/*
 * Java's procedure rewrite_file_index gives old files the indexes that today's options ask for.
 * Until release 2.1 it picks a column of today's table by its position in the old file
 * (FileIndexProcessor), so where that has changed, it indexes another column's values.
 */
static bool
may_have_index(const Probe *probe, const Question *question, FileIndexKind kind)
{
	const DataFile *file = &question->entry->file;
	const TableView *view = probe->spec->view;
	const char *name = index_file_name(file);

	if (!file_index_takes(kind, &question->stored->type))
		return false;
	if (question->stored->position == question->field->position)
	{
		if (file->embedded_index.size > 0 ||
			asks_for_file_index(view->schema, kind, question->field))
			return true;
	}
	else if (name != NULL && !string_starts_with(name, file->name))
		return false;
	return asks_for_file_index(table_schema(view->table, file->schema_id), kind, question->stored);
}

/* Nanoseconds equal a timestamp of PostgreSQL's if they lie between two bounds with one key. */
static bool
begins_one_key(const Filter *leaf, const Filter *next, const DataType *type)
{
	return type_has_nanos(type) && leaf->comparison == COMPARE_AT_LEAST && next != NULL &&
		   next->kind == FILTER_COMPARE && next->column == leaf->column &&
		   next->comparison == COMPARE_AT_MOST &&
		   index_key(type, leaf->operand).integer == index_key(type, next->operand).integer;
}

static void
find_named_values(Question *question, const Filter *next)
{
	const Filter *leaf = question->leaf;
	const ValueSet *set = leaf->kind == FILTER_IN		? leaf->set
						  : leaf->kind == FILTER_SKETCH ? leaf->sketch->few_keys
														: NULL;

	if (set != NULL && set->values.count <= MAX_KEYS)
	{
		question->names_values = true;
		question->values = set->values.items;
		question->value_count = set->values.count;
	}
	else if (leaf->kind == FILTER_COMPARE && (leaf->comparison == COMPARE_EQUAL ||
											  begins_one_key(leaf, next, &question->field->type)))
	{
		question->names_values = true;
		question->values = &leaf->operand;
		question->value_count = 1;
	}
}

/*
 * Reads nothing. Returns false if no index can answer. next follows the leaf in an AND, or is NULL.
 */
static bool
frame_question(const Probe *probe, const Filter *leaf, const Filter *next, Question *question)
{
	const TableView *view = probe->spec->view;
	const Field *field = probe->columns.items[leaf->column];
	const ManifestEntry *entry;

	*question = (Question){leaf, field};
	if (leaf->kind == FILTER_COMPARE_COLUMNS || field->position < 0 ||
		fields_find(view->schema->partition_keys, field->id) >= 0)
		return false;
	require_file_in_lineage(view->table, probe->segment->anchor, view->schema, field);
	question->entry = entry = segment_file_holding(view->table, probe->segment, field);
	if (entry == NULL || !has_container(probe, entry) ||
		entry->file.row_count != probe->segment->anchor->file.row_count ||
		file_positional_levels(view->schema, entry) > 0)
		return false;
	question->stored = file_field(view->table, entry, field->id);

	/* An index of such a name is that of a key of a MAP. */
	if (string_ends_with(question->stored->name, "]") ||
		!type_widens_to(&question->stored->type, &field->type) ||
		!reads_as_indexed(entry, &question->stored->type))
		return false;

	/*
	 * Any other condition is tested on each key of a bitmap index, which seldom repays a request.
	 */
	find_named_values(question, next);
	question->may_have[INDEX_BLOOM_FILTER] =
		question->names_values && may_have_index(probe, question, INDEX_BLOOM_FILTER);
	question->may_have[INDEX_BITMAP] = (question->names_values || leaf->kind == FILTER_IS_NULL ||
										!probe->is_slow || entry->file.embedded_index.size > 0) &&
									   may_have_index(probe, question, INDEX_BITMAP);
	return question->may_have[INDEX_BITMAP] || question->may_have[INDEX_BLOOM_FILTER];
}

/* A value that the file's type cannot hold gets the key of some other, which does no harm. */
static IndexKeyArray
keys_to_find(const Question *question)
{
	const DataType *from = &question->field->type;
	const DataType *to = &question->stored->type;
	IndexKeyArray keys = {0};

	for (int i = 0; i < question->value_count; i++)
	{
		Value value = question->values[i];

		if (from->layout == LAYOUT_INTEGER || from->layout == LAYOUT_WIDE)
			value = value_of_number(to->layout, value_number(from->layout, &value) /
													power_of_ten(from->scale - to->scale));
		array_push(keys, index_key(to, value));
		if (from->layout == LAYOUT_REAL && value.real == 0)
			array_push(keys, index_key(to, (Value){.real = -value.real}));
	}
	return keys;
}

static bool
key_may_match(void *argument, Value key)
{
	const Question *question = argument;
	const DataType *stored = &question->stored->type;

	if (question->leaf->kind == FILTER_LIKE)
		return like_matches(question->leaf->pattern, key.bytes);
	question->stats[question->leaf->column] =
		stats_widen(index_key_stats(stored, key), stored, &question->field->type);
	return filter_may_match(question->leaf, question->stats);
}

/*
 * Returns NULL if the file has no such index, or it is not worth fetching. An index is loaded whole
 * where that costs less than looking the keys up one by one.
 */
static InputFile *
open_index(Probe *probe, const Question *question, FileIndexKind kind, FileRange *place)
{
	const ManifestEntry *entry = question->entry;
	int64 piecemeal = (1 + READS_PER_KEY * (int64) question->value_count) *
					  (probe->is_slow ? REQUEST_COST : LOCAL_READ_COST);
	InputFile *file;
	Scratch *copy;
	bool loads;

	if (!question->may_have[kind])
		return NULL;
	file = open_container(probe, entry);
	*place = file_index_locate(file, question->stored->name, kind);
	if (place->size == 0)
		return NULL;
	if (entry->file.embedded_index.size > 0 ||
		(probe->is_slow && place->offset + place->size <= first_piece(entry).size))
		return file;
	loads = place->size <= Min(piecemeal, MAX_LOADED_SIZE);
	if (probe->is_slow &&
		first_piece(entry).size + (loads ? REQUEST_COST + place->size : piecemeal) >
			saved_size(entry))
		return NULL;
	if (!loads)
		return file;
	copy = palloc(sizeof(Scratch));
	scratch_init(copy);
	file = input_of_bytes(input_read(file, place->offset, place->size, copy), input_origin(file));
	place->offset = 0;
	return file;
}

static Bitmap *
ask_indexes(Probe *probe, Question *question)
{
	const DataType *type = &question->stored->type;
	BitmapQuery query = {.keys = keys_to_find(question),
						 .wants_nulls = question->leaf->kind == FILTER_IS_NULL};
	FileRange place;
	InputFile *file = open_index(probe, question, INDEX_BLOOM_FILTER, &place);

	if (file != NULL && !bloom_filter_may_hold(file, place, type, query.keys))
		return bitmap_create();
	file = open_index(probe, question, INDEX_BITMAP, &place);
	if (file == NULL)
		return NULL;
	if (!question->names_values && !query.wants_nulls)
	{
		question->stats = palloc(probe->columns.count * sizeof(ColumnStats));
		query.accepts = key_may_match;
		query.argument = question;
	}
	return bitmap_index_search(file, place, type, question->entry->file.row_count, query);
}

static const Filter *
next_conjunct(const Filter *junction, int child)
{
	return junction->kind == FILTER_AND && child + 1 < junction->children.count
			   ? junction->children.items[child + 1]
			   : NULL;
}

static bool
can_answer(const Probe *probe, const Filter *filter, const Filter *next)
{
	bool needs_all = filter->kind == FILTER_OR;
	Question question;

	if (filter->kind != FILTER_AND && filter->kind != FILTER_OR)
		return frame_question(probe, filter, next, &question);
	check_stack_depth();
	for (int i = 0; i < filter->children.count; i++)
		if (can_answer(probe, filter->children.items[i], next_conjunct(filter, i)) != needs_all)
			return !needs_all;
	return needs_all && filter->children.count > 0;
}

static Bitmap *
answer_leaf(Probe *probe, const Filter *leaf, const Filter *next)
{
	Question question;

	if (!frame_question(probe, leaf, next, &question))
		return NULL;
	if (!probe->only_prefetches)
		return ask_indexes(probe, &question);
	if (question.entry->file.embedded_index.size == 0)
		storage_prefetch_part(probe->spec->view->table->catalog.storage,
							  container_origin(probe, question.entry), first_piece(question.entry));
	return NULL;
}

/* The rows that can pass, or NULL for any. */
static Bitmap *
answer(Probe *probe, const Filter *filter, const Filter *next)
{
	bool needs_all = filter->kind == FILTER_OR;
	Bitmap *rows = NULL;

	CHECK_FOR_INTERRUPTS();
	if (filter->kind != FILTER_AND && filter->kind != FILTER_OR)
		return answer_leaf(probe, filter, next);
	check_stack_depth();
	if (needs_all && !can_answer(probe, filter, NULL))
		return NULL;
	for (int i = 0; i < filter->children.count; i++)
	{
		Bitmap *more = answer(probe, filter->children.items[i], next_conjunct(filter, i));

		if (more == NULL && needs_all && !probe->only_prefetches)
			return NULL;
		if (more == NULL)
			continue;
		if (rows == NULL)
			rows = more;
		else if (needs_all)
			bitmap_unite(rows, more);
		else
			bitmap_intersect(rows, more);
		if (!needs_all && bitmap_count(rows) == 0)
			break;
	}
	return rows;
}

/* Returns false, at little cost, for the many segments that have no index to ask. */
static bool
start_probe(Probe *probe, const Filter *filter)
{
	const TableView *view = probe->spec->view;
	bool has_any = false;

	array_each(entry, probe->segment->files)
		has_any |= entry->file.embedded_index.size > 0 ||
				   (probe->reach == ALL_INDEXES && entry->file.extra_files.count > 0);
	if (!has_any || !settings.file_indexes ||
		(filter->kind == FILTER_AND && filter->children.count == 0) ||
		!option_boolean(view->schema, OPTION_FILE_INDEX_READ_ENABLED))
		return false;
	probe->is_slow = store_traits(view->table->root)->is_slow;
	return true;
}

const Bitmap *
rows_by_file_index(const ScanSpec *spec, const Segment *segment, FieldArray columns,
				   const Filter *filter)
{
	Probe probe = {spec, segment, columns, ALL_INDEXES};
	MemoryContext context, caller;
	const Bitmap *found;
	Bitmap *rows = NULL;

	if (!start_probe(&probe, filter))
		return NULL;
	context = context_create("Paimon file indexes");
	caller = MemoryContextSwitchTo(context);
	found = answer(&probe, filter, NULL);
	MemoryContextSwitchTo(caller);
	if (found != NULL)
		bitmap_unite(rows = bitmap_create(), found);
	MemoryContextDelete(context);
	return rows;
}

static bool
segment_is_ruled_out(const ScanSpec *spec, const Segment *segment, IndexReach reach)
{
	Probe probe = {spec, segment, spec->columns, reach};
	MemoryContext context, caller;
	const Bitmap *found;
	bool is_empty;

	if (!start_probe(&probe, spec->filter))
		return false;
	context = context_create("Paimon file indexes");
	caller = MemoryContextSwitchTo(context);
	found = answer(&probe, spec->filter, NULL);
	is_empty = found != NULL && bitmap_count(found) == 0;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return is_empty;
}

bool
skip_by_file_indexes(const ScanSpec *spec, const Split *split, IndexReach reach)
{
	if (split_combines_records(spec->view->schema, split))
		return false;
	array_each(segment, split->segments)
		if (!segment_is_ruled_out(spec, segment, reach))
			return false;
	array_each(segment, split->segments)
		count_skipped_by_index(spec, segment);
	return true;
}

void
count_skipped_by_index(const ScanSpec *spec, const Segment *segment)
{
	spec->counters->files_skipped += segment->files.count;
	spec->counters->files_skipped_by_index += segment->files.count;
}

void
file_indexes_prefetch(const ScanSpec *spec, const Split *split, const Segment *segment)
{
	Probe probe = {spec, segment, spec->columns, ALL_INDEXES, .only_prefetches = true};

	if (!split_combines_records(spec->view->schema, split) && start_probe(&probe, spec->filter))
		answer(&probe, spec->filter, NULL);
}
