#include "table/key_index.h"

#include "base/settings.h"
#include "table/schema/options.h"
#include "table/value/binary_row.h"

/*
 * Each element has the files of one bucket that hold one key and no other, the oldest first. It may
 * have none. A key that leaves its partition can come back to another bucket.
 */
typedef ArrayOf(EntryArray *) KeyArray;

struct KeyIndex
{
	const TableSchema *schema;
	bool newest_wins;	  /* a key's last record makes all its earlier ones meaningless */
	EntryArray many_keys; /* the files with more than one key */
	KeyArray keys;
	Map *by_bucket; /* to a Map from a binary row to an element of keys */
	Map **by_value; /* for each key column, from a value to a KeyArray */
};

KeyIndex *
key_index_create(const TableSchema *schema)
{
	KeyIndex *index = palloc(sizeof(KeyIndex));

	*index = (KeyIndex){.schema = schema,
						.newest_wins = schema->engine == ENGINE_DEDUPLICATE &&
									   !option_is_set(schema, OPTION_SEQUENCE_FIELD) &&
									   !option_boolean(schema, OPTION_IGNORE_DELETE),
						.by_bucket = map_create(),
						.by_value = palloc(schema->sort_keys.count * sizeof(Map *))};
	for (int i = 0; i < schema->sort_keys.count; i++)
		index->by_value[i] = map_create();
	return index;
}

static bool
holds_one_key(const ManifestEntry *entry)
{
	return bytes_equal(entry->file.min_key, entry->file.max_key);
}

static Bytes
value_bytes(Layout layout, const Value *value)
{
	if (layout == LAYOUT_BYTES)
		return value->bytes;
	return layout == LAYOUT_WIDE ? bytes_of(&value->wide, sizeof(value->wide))
								 : bytes_of(&value->integer, sizeof(value->integer));
}

/* It enters by_key last, so that an error on the way leaves only a key without files. */
static void
add_key(KeyIndex *index, const ManifestEntry *entry)
{
	FieldArray columns = index->schema->sort_keys;
	Bytes row = bytes_copy(entry->file.min_key);
	const Value *values = binary_row_values(row, columns, entry->provenance.origin);
	EntryArray *files = palloc0(sizeof(EntryArray));
	Map *by_key = map_get(index->by_bucket, entry_bucket_key(entry));

	if (by_key == NULL)
		map_put(index->by_bucket, bytes_copy(entry_bucket_key(entry)), by_key = map_create());
	for (int i = 0; i < columns.count; i++)
	{
		Bytes value = value_bytes(columns.items[i]->type.layout, &values[i]);
		KeyArray *keys = map_get(index->by_value[i], value);

		if (keys == NULL)
			map_put(index->by_value[i], value, keys = palloc0(sizeof(KeyArray)));
		array_push(*keys, files);
	}
	array_push(index->keys, files);
	map_put(by_key, row, files);
}

static EntryArray *
list_for(KeyIndex *index, const ManifestEntry *entry)
{
	Map *by_key = map_get(index->by_bucket, entry_bucket_key(entry));

	if (!holds_one_key(entry))
		return &index->many_keys;
	return by_key != NULL ? map_get(by_key, entry->file.min_key) : NULL;
}

void
key_index_add(KeyIndex *index, const ManifestEntry *entry)
{
	EntryArray *files;

	if (list_for(index, entry) == NULL)
		add_key(index, entry);
	files = list_for(index, entry);
	array_push(*files, entry);
}

void
key_index_take_back(KeyIndex *index, const ManifestEntry *entry)
{
	EntryArray *files = list_for(index, entry);

	if (files != NULL && files->count > 0 && array_last(*files) == entry)
		files->count--;
}

/* The values that the filter leaves to a key column. NULL if they are unknown or of no use. */
static const ValueSet *
wanted_values(const Field *key, const Filter *filter, FieldArray columns)
{
	int column = fields_find(columns, key->id);

	/* Equal values of these types can differ in their bits. */
	if (column < 0 || key->type.layout == LAYOUT_REAL || type_has_nanos(&key->type))
		return NULL;
	return filter_possible_values(filter, column, key->type.layout);
}

typedef struct Candidates
{
	ArrayOf(const KeyArray *) lists;
	int64 key_count;
} Candidates;

static void
add_candidates(Candidates *candidates, const KeyArray *keys)
{
	if (keys == NULL)
		return;
	array_push(candidates->lists, keys);
	candidates->key_count += keys->count;
}

/* By the key column that leaves the fewest. */
static Candidates
find_candidates(const KeyIndex *index, const Filter *filter, FieldArray columns)
{
	Candidates best = {0};

	add_candidates(&best, &index->keys);
	for (int i = 0; i < index->schema->sort_keys.count && settings.file_pruning; i++)
	{
		const ValueSet *wanted = wanted_values(index->schema->sort_keys.items[i], filter, columns);
		Candidates these = {0};

		if (wanted == NULL)
			continue;
		array_each(value, wanted->values)
			add_candidates(&these,
						   map_get(index->by_value[i], value_bytes(wanted->layout, &value)));
		if (these.key_count < best.key_count)
			best = these;
	}
	return best;
}

static void
search(const KeyIndex *index, const Filter *filter, FieldArray columns, bool only_newest,
	   EntryArray *found)
{
	Candidates candidates = find_candidates(index, filter, columns);

	array_push_all(*found, index->many_keys);
	array_each(keys, candidates.lists)
		array_each(files, *keys)
		{
			CHECK_FOR_INTERRUPTS();
			for (int i = only_newest ? Max(files->count - 1, 0) : 0; i < files->count; i++)
				array_push(*found, files->items[i]);
		}
}

void
key_index_search(const KeyIndex *index, const Filter *filter, FieldArray columns, EntryArray *found)
{
	search(index, filter, columns, index->newest_wins && settings.merge_skipping, found);
}

void
key_index_search_newest(const KeyIndex *index, const Filter *filter, FieldArray columns,
						EntryArray *found)
{
	search(index, filter, columns, settings.merge_skipping, found);
}
