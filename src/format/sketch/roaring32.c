/*
 * Roaring's portable format, which Java's RoaringBitmap32 writes: a cookie, each container's key
 * and count, their offsets, and their data. Only with the second cookie can containers hold runs.
 * It includes their number, and is followed by a bit for each that says whether it does.
 */
#include "format/sketch/containers.h"

#define COOKIE_WITHOUT_RUNS 12346
#define COOKIE_WITH_RUNS 12347

static bool
has_offsets(bool has_runs, uint64 count)
{
	return !has_runs || count >= 4;
}

static void
add_bitmap(void *state, Cursor *value, bool is_older)
{
	ContainerArray *containers = state;
	uint32 cookie = cursor_le32(value);
	bool has_runs = (uint16) cookie == COOKIE_WITH_RUNS;
	uint64 lowest_key = 0;
	uint64 count;
	Bytes run_flags;
	Cursor headers;

	if (!has_runs && cookie != COOKIE_WITHOUT_RUNS)
		fail_damaged(value->origin, "it is not a 32-bit Roaring bitmap");
	count = has_runs ? (cookie >> 16) + 1 : cursor_le32(value);
	run_flags = cursor_take(value, has_runs ? (count + 7) / 8 : 0);
	headers = cursor_split(value, 4 * count);
	cursor_take(value, has_offsets(has_runs, count) ? 4 * count : 0);
	for (uint64 i = 0; i < count; i++)
	{
		Container container = {cursor_le16(&headers)};

		if (container.key < lowest_key)
			fail_damaged(value->origin, "a Roaring bitmap's keys are out of order");
		lowest_key = container.key + 1;
		container.member_count = cursor_le16(&headers) + 1;
		container.kind = has_runs && (run_flags.data[i / 8] >> i % 8 & 1) ? CONTAINER_RUNS
						 : container.member_count > MAX_LISTED_MEMBERS	  ? CONTAINER_BITS
																		  : CONTAINER_LIST;
		container_read(&container, value);
		array_push(*containers, container);
	}
}

static void
write_bitmap(void *state, StringInfo out)
{
	ContainerArray *containers = state;
	int start = out->len;
	bool has_runs = false;
	uint8 *run_flags;
	size_t offset;

	containers_unite(containers);
	run_flags = palloc0(containers->count / 8 + 1);
	for (int i = 0; i < containers->count; i++)
		if (containers->items[i].kind == CONTAINER_RUNS)
		{
			run_flags[i / 8] |= 1 << i % 8;
			has_runs = true;
		}
	if (has_runs)
	{
		append_le32(out, COOKIE_WITH_RUNS | (uint32) (containers->count - 1) << 16);
		append_bytes(out, run_flags, (containers->count + 7) / 8);
	}
	else
	{
		append_le32(out, COOKIE_WITHOUT_RUNS);
		append_le32(out, containers->count);
	}
	array_each(container, *containers)
	{
		append_le16(out, container.key);
		append_le16(out, container.member_count - 1);
	}
	offset = out->len - start + 4 * (size_t) containers->count;
	if (has_offsets(has_runs, containers->count))
		array_each(container, *containers)
		{
			append_le32(out, offset);
			offset += container.data.size;
		}
	array_each(container, *containers)
		append_bytes(out, container.data.data, container.data.size);
}

const UnionMethods roaring32_union = {sizeof(ContainerArray), add_bitmap, write_bitmap};
