/* An index file, of which the first deletion vector is read, used and written back. */
#include "fuzz.h"

#include "table/manifest/deletion_vector.h"

#define FRAME_SIZE 8

/* Enough for a second 32-bit part. */
#define ROW_COUNT (INT64CONST(3) << 31)

/* A few bytes can hold billions of members, which would take all of the fuzzer's time. */
#define FEW_MEMBERS 200000

static int64 length;

static void
read_vector(Bytes input)
{
	DeletionVectorRange range = {.data_file = "data", .offset = 1, .length = length};
	Bitmap *dead = deletion_vector_decode(deletion_vector_read_record(fuzzed_file(input), &range),
										  ROW_COUNT, &fuzzed_origin);
	int64 count = bitmap_count(dead);
	Selection selection = {.count = 3, .rows = {0, 1, BATCH_ROWS - 1}};
	StringInfo written = makeStringInfo();
	Bitmap *copy = bitmap_create();
	Cursor cursor;

	require(bitmap_count_range(dead, 0, ROW_COUNT) == count);
	bitmap_deselect(dead, 0, &selection);
	if (count > FEW_MEMBERS)
		return;
	bitmap_unite(copy, dead);
	bitmap_write(copy, BITMAP_WIDE, written);
	cursor = cursor_over(bytes_of_buffer(written), NULL);
	bitmap_subtract(dead, bitmap_restore(&cursor));
	require(bitmap_count(dead) == 0);
}

void
fuzz_target(Bytes input)
{
	Cursor cursor = cursor_over(input, &fuzzed_origin);

	/* A manifest counts the frame for one kind of vector, and not for the other. */
	cursor_byte(&cursor);
	length = cursor_be32(&cursor);
	attempt(read_vector, input);
	length += FRAME_SIZE;
	attempt(read_vector, input);
}
