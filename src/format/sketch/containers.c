#include "format/sketch/containers.h"

#include "vector/value.h"

#define POSSIBLE_MEMBERS 65536
#define WORD_COUNT (POSSIBLE_MEMBERS / 64)
#define BITS_SIZE (POSSIBLE_MEMBERS / 8)

/* One key's members. Only the words from first up to end can have any. */
typedef struct Bits
{
	int first;
	int end;
	uint64 words[WORD_COUNT];
} Bits;

static inline uint32
number_at(Bytes data, size_t index)
{
	return data.data[2 * index] | data.data[2 * index + 1] << 8;
}

/* Returns the number of members, or -1 if they do not ascend. */
static int64
count_members(const Container *container)
{
	Bytes data = container->data;
	int64 count = 0;
	uint32 lowest = 0;

	if (container->kind == CONTAINER_BITS)
	{
		for (size_t i = 0; i < WORD_COUNT; i++)
			count += __builtin_popcountll(load_le64(data.data + 8 * i));
		return count;
	}
	for (size_t i = container->kind == CONTAINER_RUNS; i < data.size / 2; i++)
	{
		uint32 start = number_at(data, i);
		uint32 length = container->kind == CONTAINER_RUNS ? number_at(data, ++i) + 1 : 1;

		if (start < lowest || start + length > POSSIBLE_MEMBERS)
			return -1;
		lowest = start + length;
		count += length;
	}
	return count;
}

void
container_read(Container *container, Cursor *cursor)
{
	Cursor ahead = *cursor;

	CHECK_FOR_INTERRUPTS();
	container->data = cursor_take(
		cursor, container->kind == CONTAINER_RUNS	? 2 + 4 * cursor_le16(&ahead)
				: container->kind == CONTAINER_BITS ? BITS_SIZE
													: 2 * (uint64) container->member_count);
	if (count_members(container) != container->member_count)
		fail_damaged(cursor->origin, "a Roaring bitmap's members are out of order or miscounted");
}

static inline void
set_range(Bits *bits, uint32 start, uint32 length)
{
	uint32 last = start + length - 1;

	bits->first = Min(bits->first, (int) start / 64);
	bits->end = Max(bits->end, (int) last / 64 + 1);
	for (uint32 word = start / 64; word <= last / 64; word++)
		bits->words[word] |=
			(word == start / 64 ? PG_UINT64_MAX << start % 64 : PG_UINT64_MAX) &
			(word == last / 64 ? PG_UINT64_MAX >> (63 - last % 64) : PG_UINT64_MAX);
}

static void
set_members(Bits *bits, const Container *container)
{
	Bytes data = container->data;

	CHECK_FOR_INTERRUPTS();
	switch (container->kind)
	{
		case CONTAINER_RUNS:
			for (size_t i = 1; i < data.size / 2; i += 2)
				set_range(bits, number_at(data, i), number_at(data, i + 1) + 1);
			break;
		case CONTAINER_BITS:
			bits->first = 0;
			bits->end = WORD_COUNT;
			for (size_t i = 0; i < WORD_COUNT; i++)
				bits->words[i] |= load_le64(data.data + 8 * i);
			break;
		case CONTAINER_LIST:
			for (size_t i = 0; i < data.size / 2; i++)
				set_range(bits, number_at(data, i), 1);
			break;
	}
}

/* The bits of a word at which a run begins, and those at which one ends. */
static inline uint64
run_starts(const Bits *bits, int i)
{
	return bits->words[i] & ~(bits->words[i] << 1 | (i > 0 ? bits->words[i - 1] >> 63 : 0));
}

static inline uint64
run_ends(const Bits *bits, int i)
{
	return bits->words[i] &
		   ~(bits->words[i] >> 1 | (i + 1 < WORD_COUNT ? bits->words[i + 1] << 63 : 0));
}

static Bytes
encode_runs(const Bits *bits, size_t run_count)
{
	size_t size = 2 + 4 * run_count;
	uint16 *numbers = palloc(size);
	uint16 *start = numbers + 1;
	uint16 *ended = numbers + 1;

	numbers[0] = run_count;
	for (int i = bits->first; i < bits->end; i++)
	{
		for (uint64 word = run_starts(bits, i); word != 0; word &= word - 1, start += 2)
			*start = 64 * i + __builtin_ctzll(word);
		for (uint64 word = run_ends(bits, i); word != 0; word &= word - 1, ended += 2)
			ended[1] = 64 * i + __builtin_ctzll(word) - ended[0];
	}
	return bytes_of(numbers, size);
}

static Bytes
encode_list(const Bits *bits, size_t member_count)
{
	uint16 *members = palloc(2 * member_count);
	uint16 *next = members;

	for (int i = bits->first; i < bits->end; i++)
		for (uint64 word = bits->words[i]; word != 0; word &= word - 1)
			*next++ = 64 * i + __builtin_ctzll(word);
	return bytes_of(members, 2 * member_count);
}

/* Makes the smallest container for the members, and clears them. */
static Container
take_container(Bits *bits, uint64 key)
{
	Container container = {key};
	size_t run_count = 0;

	for (int i = bits->first; i < bits->end; i++)
		if (bits->words[i] != 0)
		{
			container.member_count += __builtin_popcountll(bits->words[i]);
			run_count += __builtin_popcountll(run_starts(bits, i));
		}
	if (2 + 4 * run_count < Min(2 * (size_t) container.member_count, BITS_SIZE))
	{
		container.kind = CONTAINER_RUNS;
		container.data = encode_runs(bits, run_count);
	}
	else if (container.member_count <= MAX_LISTED_MEMBERS)
	{
		container.kind = CONTAINER_LIST;
		container.data = encode_list(bits, container.member_count);
	}
	else
	{
		container.kind = CONTAINER_BITS;
		container.data = bytes_copy(bytes_of(bits->words, BITS_SIZE));
	}
	for (int i = bits->first; i < bits->end; i++)
		bits->words[i] = 0;
	return container;
}

static int
by_key(const void *a, const void *b, void *unused)
{
	return THREE_WAY(((const Container *) a)->key, ((const Container *) b)->key);
}

void
containers_unite(ContainerArray *containers)
{
	Container *items = containers->items;
	Bits bits = {0};
	int kept = 0;

	array_sort(*containers, by_key, NULL);
	for (int start = 0, end = 0; start < containers->count; start = end)
	{
		Container united = items[start];

		while (end < containers->count && items[end].key == united.key)
			end++;
		if (end - start > 1)
		{
			bits.first = WORD_COUNT;
			bits.end = 0;
			for (int i = start; i < end; i++)
				set_members(&bits, &items[i]);
			united = take_container(&bits, united.key);
		}
		if (united.member_count > 0)
			items[kept++] = united;
	}
	containers->count = kept;
}
