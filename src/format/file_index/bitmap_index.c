#include "format/file_index/bitmap_index.h"

#include "base/file_limits.h"

#define WINDOW_SIZE (INT64CONST(16) * 1024)
#define MAX_TESTED_KEYS 1024

/*
 * Checking a member of a bitmap takes about as long as filtering eight rows. And rows so scattered
 * that their bitmap is large leave no page to skip.
 */
#define ROWS_PER_MEMBER 8
#define ROWS_PER_BYTE 64
#define ALWAYS_CHEAP 8192

typedef struct Place
{
	int64 offset;
	int64 size;
} Place;

typedef struct Search
{
	InputFile *file;
	FileRange index;
	const DataType *type;
	Layout layout;
	int64 row_count;
	BitmapQuery query;
	ArrayOf(Place) found;

	/* The bytes from the position on that have been read already. */
	int64 position;
	Cursor window;
	Scratch scratch;
} Search;

static void
seek(Search *search, int64 position)
{
	int64 ahead = position - search->position;

	if (ahead >= 0 && ahead <= (int64) cursor_remaining(&search->window))
		cursor_take(&search->window, ahead);
	else
		search->window.next = search->window.end;
	search->position = position;
}

/* The bytes last until the next call. */
static Cursor
take(Search *search, int64 size)
{
	int64 left = search->index.size - search->position;

	if (size < 0 || size > left || search->position < 0)
		fail_damaged(search->window.origin, "a bitmap index refers to bytes outside it");
	if (size > (int64) cursor_remaining(&search->window))
	{
		limit_size(size, MAX_PIECE_SIZE, "a value in a bitmap index", search->window.origin);
		search->window =
			cursor_over(input_read(search->file, search->index.offset + search->position,
								   Min(Max(size, WINDOW_SIZE), left), &search->scratch),
						search->window.origin);
	}
	search->position += size;
	return cursor_split(&search->window, size);
}

static int64
take_number(Search *search, int width)
{
	Cursor bytes = take(search, width);

	return (int64) wide_from_big_endian(cursor_take(&bytes, width));
}

static int64
take_count(Search *search)
{
	int64 count = take_number(search, 4);

	if (count < 0 || count > search->row_count)
		fail_damaged(search->window.origin, "a bitmap index has more values than rows");
	return count;
}

static Value
take_key(Search *search)
{
	Cursor bytes;

	CHECK_FOR_INTERRUPTS();
	if (search->layout == LAYOUT_INTEGER)
		return (Value){.integer = index_key_flip(
						   search->type, take_number(search, index_key_width(search->type)))};
	bytes = take(search, take_number(search, 4));
	return (Value){.bytes = cursor_take(&bytes, cursor_remaining(&bytes))};
}

/* The number of the query's keys that are less than this one. */
static int
count_keys_below(const Search *search, const Value *key)
{
	int low = 0;

	for (int high = search->query.keys.count; low < high;)
	{
		int middle = low + (high - low) / 2;

		if (value_compare(search->layout, &search->query.keys.items[middle], key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool
is_wanted(const Search *search, Value key)
{
	IndexKeyArray keys = search->query.keys;
	int at;

	if (search->query.accepts != NULL)
		return search->query.accepts(search->query.argument, key);
	at = count_keys_below(search, &key);
	return at < keys.count && value_compare(search->layout, &keys.items[at], &key) == 0;
}

/* Both return where the bitmaps begin. */
static int64
search_version_1(Search *search, int64 key_count)
{
	/* The place whose size the next offset tells, or -1. */
	int open = search->found.count > 0 && search->found.items[0].offset >= 0 ? 0 : -1;

	for (; key_count > 0; key_count--)
	{
		bool wanted = is_wanted(search, take_key(search));
		int64 offset = take_number(search, 4);

		if (offset >= 0 && open >= 0)
			search->found.items[open].size = offset - search->found.items[open].offset;
		if (offset >= 0)
			open = wanted ? search->found.count : -1;
		if (wanted)
			array_push(search->found, (Place){offset});
	}
	if (open >= 0)
		search->found.items[open].size =
			search->index.size - search->position - search->found.items[open].offset;
	return search->position;
}

static int64
search_version_2(Search *search, int64 key_count)
{
	IntegerArray blocks = {0}; /* the offsets of those that can hold a wanted key */
	int64 previous_offset = -1;
	int keys_before_previous = 0;
	int64 blocks_size, blocks_start;

	for (int64 left = take_count(search); left >= 0; left--)
	{
		int keys_before = search->query.keys.count;
		int64 offset = PG_INT64_MAX;

		if (left > 0)
		{
			Value first = take_key(search);

			keys_before = count_keys_below(search, &first);
			offset = take_number(search, 4);
		}
		if (offset <= previous_offset || keys_before < keys_before_previous)
			fail_damaged(search->window.origin, "the blocks of a bitmap index are out of order");
		if (previous_offset >= 0 &&
			(keys_before > keys_before_previous || search->query.accepts != NULL))
			array_push(blocks, previous_offset);
		previous_offset = offset;
		keys_before_previous = keys_before;
	}
	blocks_size = take_number(search, 4);
	blocks_start = search->position;

	array_each(offset, blocks)
	{
		seek(search, blocks_start + offset);
		for (int64 left = take_count(search); left > 0; left--)
		{
			bool wanted = is_wanted(search, take_key(search));
			Place place;

			place.offset = take_number(search, 4);
			place.size = take_number(search, 4);
			if (--key_count < 0)
				fail_damaged(search->window.origin, "a bitmap index has more values than it says");
			if (wanted)
				array_push(search->found, place);
		}
	}
	return blocks_start + blocks_size;
}

static int
by_offset(const void *a, const void *b, void *unused)
{
	return THREE_WAY(((const Place *) a)->offset, ((const Place *) b)->offset);
}

static int
by_key(const void *a, const void *b, void *search)
{
	return value_compare(((const Search *) search)->layout, a, b);
}

static Bitmap *
unite_found_rows(Search *search, int64 bitmaps_start)
{
	Bitmap *rows = bitmap_create();
	int64 members_left = search->row_count / ROWS_PER_MEMBER + ALWAYS_CHEAP;
	int64 bytes_left = search->row_count / ROWS_PER_BYTE + ALWAYS_CHEAP;

	array_each(place, search->found)
		if (place.offset >= 0 && (bytes_left -= Max(place.size, 0)) < 0)
			return NULL;
	if (search->found.count > 1)
		array_sort(search->found, by_offset, NULL);
	array_each(place, search->found)
	{
		Cursor stored;

		CHECK_FOR_INTERRUPTS();
		if (place.offset < 0)
		{
			if (-1 - place.offset >= search->row_count)
				fail_damaged(search->window.origin,
							 "a bitmap index names a row past the " INT64_FORMAT
							 " of its data file",
							 search->row_count);
			bitmap_add(rows, -1 - place.offset);
			continue;
		}
		seek(search, bitmaps_start + place.offset);
		stored = take(search, place.size);
		if ((members_left -= bitmap_stored_count(stored)) < 0)
			return NULL;
		bitmap_unite(rows, bitmap_read(&stored, BITMAP_NARROW, search->row_count));
	}
	return rows;
}

Bitmap *
bitmap_index_search(InputFile *file, FileRange place, const DataType *type, int64 row_count,
					BitmapQuery query)
{
	Search search = {file,
					 place,
					 type,
					 index_key_layout(type),
					 row_count,
					 query,
					 .window.origin = input_origin(file)};
	int64 version, key_count;

	scratch_init(&search.scratch);
	version = take_number(&search, 1);
	if (version < 1 || version > 2 || take_number(&search, 4) != row_count)
		return NULL;
	key_count = take_count(&search);
	if (query.accepts != NULL && key_count > MAX_TESTED_KEYS)
		return NULL;
	if (take_number(&search, 1) != 0)
	{
		Place nulls = {.offset = take_number(&search, 4)};

		if (version == 2)
			nulls.size = take_number(&search, 4);
		if (query.wants_nulls)
			array_push(search.found, nulls);
	}
	if (search.found.count == 0 && query.keys.count == 0 && query.accepts == NULL)
		return bitmap_create();
	if (query.keys.count > 1)
		array_sort(query.keys, by_key, &search);
	return unite_found_rows(&search, version == 1 ? search_version_1(&search, key_count)
												  : search_version_2(&search, key_count));
}
