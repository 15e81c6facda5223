/*
 * Files are full of offsets, so libFuzzer's own mutations, which mostly move bytes, rarely leave
 * one that can be opened. These mostly change bytes in place, or make one number extreme.
 */
#include "fuzz.h"

#include "common/pg_prng.h"

#define WINDOW_SIZE 24
#define MAX_VARINT_SIZE 10
#define PARQUET_TAIL_SIZE 8

extern size_t LLVMFuzzerMutate(uint8 *data, size_t size, size_t max_size);
extern size_t LLVMFuzzerCustomMutator(uint8 *data, size_t size, size_t max_size, unsigned seed);

static pg_prng_state randomness;

static size_t
below(size_t limit)
{
	return pg_prng_uint64_range(&randomness, 0, limit - 1);
}

static size_t
put_extreme_varint(uint8 *out)
{
	uint64 value = (UINT64CONST(1) << below(below(2) ? 33 : 64)) * (1 + below(2)) - below(4);
	size_t size = 0;

	for (; value >= 0x80; value >>= 7)
		out[size++] = value | 0x80;
	out[size++] = value;
	return size;
}

static size_t
replace_byte(uint8 *data, size_t size, size_t at, Bytes with)
{
	uint8 *tail = data + size - PARQUET_TAIL_SIZE;

	/* A Parquet footer stays whole if its length is told. */
	if (at + PARQUET_TAIL_SIZE < size && memcmp(tail + sizeof(uint32), "PAR1", 4) == 0 &&
		(size_t) (tail - data) - at <= load_le32(tail))
		memcpy(tail, &(uint32){load_le32(tail) + with.size - 1}, sizeof(uint32));
	memmove(data + at + with.size, data + at + 1, size - at - 1);
	memcpy(data + at, with.data, with.size);
	return size + with.size - 1;
}

size_t
LLVMFuzzerCustomMutator(uint8 *data, size_t size, size_t max_size, unsigned seed)
{
	uint8 number[MAX_VARINT_SIZE];
	size_t choice, at, length;

	pg_prng_seed(&randomness, seed);
	choice = below(16);
	if (choice < 3 || size < WINDOW_SIZE)
		return LLVMFuzzerMutate(data, size, max_size);
	at = below(size);
	length = put_extreme_varint(number);
	if (choice < 5 && size + length <= max_size)
		return replace_byte(data, size, at, bytes_of(number, length));
	if (choice < 6)
		memcpy(data + at, number, Min(length, size - at));
	else if (choice < 9)
		data[at] += below(9) - 4;
	else if (choice < 11)
		data[at] = below(below(2) ? 32 : 256);
	else
		LLVMFuzzerMutate(data + at, Min(WINDOW_SIZE, size - at), Min(WINDOW_SIZE, size - at));
	return size;
}
