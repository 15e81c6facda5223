/*
 * Two bitmaps or sketches, which are united. The first byte picks the format, and the next two give
 * the first value's size. What we write must pass as input, and be written the same way again.
 */
#include "fuzz.h"

#include "format/sketch/union.h"

static const UnionMethods *const formats[] = {&roaring32_union, &roaring64_union, &theta_union,
											  &hll_union};

static const UnionMethods *methods;
static Bytes result;
static bool was_accepted;

static Bytes
written(void *state)
{
	StringInfo out = makeStringInfo();

	methods->write(state, out);
	return bytes_of_buffer(out);
}

static void
read_back(Bytes input)
{
	Origin origin = {fuzzed_origin.table, .column = fuzzed_origin.path, .is_input = true};
	Cursor cursor = cursor_over(result, &origin);
	void *state = palloc0(methods->size);

	methods->add(state, &cursor, false);
	require(cursor_remaining(&cursor) == 0 && bytes_equal(written(state), result));
	was_accepted = true;
}

void
fuzz_target(Bytes input)
{
	Cursor second = cursor_over(input, &fuzzed_origin);
	uint8 choice = cursor_byte(&second);
	Cursor first = cursor_split(&second, cursor_le16(&second));
	void *state;

	methods = formats[choice % lengthof(formats)];
	state = palloc0(methods->size);
	methods->add(state, &first, false);
	methods->add(state, &second, choice / lengthof(formats) % 2);
	result = written(state);
	was_accepted = false;
	attempt(read_back, input);
	require(was_accepted);
}
