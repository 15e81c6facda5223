/* A container of file indexes, in which each index of the seeds is asked every kind of question. */
#include "fuzz.h"

#include "format/file_index/bitmap_index.h"
#include "format/file_index/bloom_filter.h"
#include "format/file_index/container.h"

/* As in write_seeds.py. */
#define ROW_COUNT 40

static const struct
{
	const char *name;
	const char *type;
	Value values[2];
} columns[] = {
	{"n", "SMALLINT", {{.integer = 7}, {.integer = -1}}},
	{"r", "FLOAT", {{.real = 0.5}, {.real = -0.5}}},
	{"s", "STRING", {{.bytes = {(const uint8 *) "v7", 2}}, {.bytes = {(const uint8 *) "v1", 2}}}},
	{"ts", "TIMESTAMP(9)", {{.wide = 7000}, {.wide = -1000}}},
};

static size_t column;
static DataType type;

static IndexKeyArray
some_keys(void)
{
	IndexKeyArray keys = {0};

	for (size_t i = 0; i < lengthof(columns[column].values); i++)
		array_push(keys, index_key(&type, columns[column].values[i]));
	return keys;
}

static bool
accept_key(void *unused, Value key)
{
	inspect_value(&type, index_key_stats(&type, key).max);
	return true;
}

static void
search_bitmap(InputFile *file)
{
	FileRange place = file_index_locate(file, columns[column].name, INDEX_BITMAP);
	BitmapQuery queries[] = {{.wants_nulls = true}, {.keys = some_keys()}, {.accepts = accept_key}};

	for (size_t i = 0; place.size > 0 && i < lengthof(queries); i++)
	{
		const Bitmap *rows = bitmap_index_search(file, place, &type, ROW_COUNT, queries[i]);

		require(rows == NULL || bitmap_count_range(rows, 0, ROW_COUNT) == bitmap_count(rows));
	}
}

static void
search_bloom_filter(InputFile *file)
{
	FileRange place = file_index_locate(file, columns[column].name, INDEX_BLOOM_FILTER);

	if (place.size > 0)
		bloom_filter_may_hold(file, place, &type, some_keys());
}

static void
search_column(Bytes input)
{
	type = type_parse(columns[column].type);
	search_bloom_filter(fuzzed_file(input));
	search_bitmap(fuzzed_file(input));
}

void
fuzz_target(Bytes input)
{
	for (column = 0; column < lengthof(columns); column++)
		attempt(search_column, input);
}
