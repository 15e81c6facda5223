#include "format/file_index/bloom_filter.h"

#include "format/xxhash.h"

#define HEADER_SIZE 4

/* Testing only some of a key's bits is always safe. */
#define MAX_TESTED_BITS 32

bool
bloom_filter_shape(int64 items, double false_positives, BloomShape *shape)
{
	double bits = (double) -items * log(false_positives) / (M_LN2 * M_LN2);

	if (items <= 0 || items > PG_INT32_MAX || !(bits >= 0 && bits < PG_INT32_MAX - 8))
		return false;
	shape->bit_count = (int32) bits / 8 * 8 + 8;
	shape->bits_per_key = Max((int32) round(shape->bit_count / (double) items * M_LN2), 1);
	return true;
}

int64
bloom_filter_size(BloomShape shape)
{
	return HEADER_SIZE + shape.bit_count / 8;
}

/* Java's ">>" keeps the sign. */
static inline uint64
mix_down(uint64 word, int bits)
{
	return word ^ (uint64) ((int64) word >> bits);
}

/* For numbers it is Thomas Wang's hash. */
uint64
bloom_filter_hash(const DataType *type, Value key)
{
	uint64 hash;

	if (type->layout == LAYOUT_BYTES)
		return xxhash64(key.bytes);
	hash = index_key_flip(type, key.integer);
	hash = mix_down((hash << 21) - hash - 1, 24);
	hash = mix_down(hash * 265, 14);
	hash = mix_down(hash * 21, 28);
	return hash + (hash << 31);
}

/* A key's bits are numbered from 1. */
static inline uint32
bit_place(uint64 hash, int number, int32 bit_count)
{
	int32 combined = (int32) ((uint32) hash + (uint32) number * (uint32) (hash >> 32));

	return (combined < 0 ? ~combined : combined) % bit_count;
}

uint8 *
bloom_filter_create(BloomShape shape)
{
	uint8 *filter = palloc0(bloom_filter_size(shape));
	uint32 header = pg_bswap32(shape.bits_per_key);

	return memcpy(filter, &header, HEADER_SIZE);
}

void
bloom_filter_add(uint8 *filter, BloomShape shape, uint64 hash)
{
	for (int number = 1; number <= shape.bits_per_key; number++)
	{
		uint32 bit = bit_place(hash, number, shape.bit_count);

		filter[HEADER_SIZE + bit / 8] |= 1 << bit % 8;
	}
}

static bool
has_all_bits(InputFile *file, FileRange place, BloomShape shape, uint64 hash)
{
	for (int number = 1; number <= Min(shape.bits_per_key, MAX_TESTED_BITS); number++)
	{
		uint32 bit = bit_place(hash, number, shape.bit_count);
		Bytes byte = input_read(file, place.offset + HEADER_SIZE + bit / 8, 1, input_scratch(file));

		if ((byte.data[0] & 1 << bit % 8) == 0)
			return false;
	}
	return true;
}

bool
bloom_filter_may_hold(InputFile *file, FileRange place, const DataType *type, IndexKeyArray keys)
{
	const Origin *origin = input_origin(file);
	int64 bit_count = (place.size - HEADER_SIZE) * 8;
	Cursor header;
	BloomShape shape;

	if (bit_count <= 0 || bit_count > PG_INT32_MAX)
		fail_damaged(origin, "a Bloom filter has " INT64_FORMAT " bytes", place.size);
	header = cursor_over(input_read(file, place.offset, HEADER_SIZE, input_scratch(file)), origin);
	shape = (BloomShape){(int32) bit_count, (int32) cursor_be32(&header)};
	if (shape.bits_per_key <= 0 || shape.bits_per_key > shape.bit_count)
		fail_damaged(origin, "a Bloom filter claims to set %d bits for each value",
					 shape.bits_per_key);
	array_each(key, keys)
	{
		CHECK_FOR_INTERRUPTS();
		if (has_all_bits(file, place, shape, bloom_filter_hash(type, key)))
			return true;
	}
	return false;
}
