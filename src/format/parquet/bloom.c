#include "format/parquet/bloom.h"

#include "format/parquet/thrift.h"

#define BLOCK_SIZE 32
#define MAX_HEADER_SIZE 64

#define PRIME_1 UINT64CONST(0x9E3779B185EBCA87)
#define PRIME_2 UINT64CONST(0xC2B2AE3D27D4EB4F)
#define PRIME_3 UINT64CONST(0x165667B19E3779F9)
#define PRIME_4 UINT64CONST(0x85EBCA77C2B2AE63)
#define PRIME_5 UINT64CONST(0x27D4EB2F165667C5)

static uint64
rotate_left(uint64 word, int bits)
{
	return word << bits | word >> (64 - bits);
}

static uint64
mix(uint64 lane, uint64 word)
{
	return rotate_left(lane + word * PRIME_2, 31) * PRIME_1;
}

static uint64
hash_stripes(Cursor *input)
{
	uint64 lanes[] = {PRIME_1 + PRIME_2, PRIME_2, 0, -PRIME_1};
	uint64 hash;

	while (cursor_remaining(input) >= sizeof(lanes))
		for (size_t i = 0; i < lengthof(lanes); i++)
			lanes[i] = mix(lanes[i], cursor_le64(input));
	hash = rotate_left(lanes[0], 1) + rotate_left(lanes[1], 7) + rotate_left(lanes[2], 12) +
		   rotate_left(lanes[3], 18);
	for (size_t i = 0; i < lengthof(lanes); i++)
		hash = (hash ^ mix(0, lanes[i])) * PRIME_1 + PRIME_4;
	return hash;
}

/* XXH64 with the seed 0, as the format prescribes. */
static uint64
hash_plain_value(Bytes plain)
{
	Cursor input = cursor_over(plain, NULL);
	uint64 hash = (plain.size >= 32 ? hash_stripes(&input) : PRIME_5) + plain.size;

	while (cursor_remaining(&input) >= 8)
		hash = rotate_left(hash ^ mix(0, cursor_le64(&input)), 27) * PRIME_1 + PRIME_4;
	if (cursor_remaining(&input) >= 4)
		hash = rotate_left(hash ^ cursor_le32(&input) * PRIME_1, 23) * PRIME_2 + PRIME_3;
	while (cursor_remaining(&input) > 0)
		hash = rotate_left(hash ^ cursor_byte(&input) * PRIME_5, 11) * PRIME_1;
	hash = (hash ^ hash >> 33) * PRIME_2;
	hash = (hash ^ hash >> 29) * PRIME_3;
	return hash ^ hash >> 32;
}

FileRange
bloom_locate(InputFile *file, int64 offset, Scratch *scratch)
{
	Bytes text = input_read(file, offset, Min(input_size(file) - offset, MAX_HEADER_SIZE), scratch);
	Cursor cursor = cursor_over(text, input_origin(file));
	bool is_known = true;
	int64 size = 0;

	/* The algorithm, the hash and the compression are unions that so far have one member each. */
	for (ThriftReader header = thrift_begin(&cursor); thrift_next(&header);)
	{
		if (header.id == 1)
			size = thrift_i32(&header);
		else if (header.id <= 4)
			for (ThriftReader choice = thrift_struct(&header); thrift_next(&choice);)
				is_known &= choice.id == 1;
	}
	if (size <= 0 || size % BLOCK_SIZE != 0)
		fail_damaged(cursor.origin, "a Bloom filter claims " INT64_FORMAT " bytes", size);
	return (FileRange){offset + (cursor.next - text.data), is_known ? size : 0};
}

bool
bloom_may_contain(InputFile *file, FileRange blocks, Bytes plain, Scratch *scratch)
{
	static const uint32 salts[] = {0x47B6137B, 0x44974D91, 0x8824AD5B, 0xA2B7289D,
								   0x705495C7, 0x2DF1424B, 0x9EFC4947, 0x5C6BFB31};
	uint64 hash = hash_plain_value(plain);
	int64 number = (int64) ((hash >> 32) * (blocks.size / BLOCK_SIZE) >> 32);
	Bytes block = input_read(file, blocks.offset + number * BLOCK_SIZE, BLOCK_SIZE, scratch);

	for (size_t i = 0; i < lengthof(salts); i++)
		if ((load_le32(block.data + i * sizeof(uint32)) >> ((uint32) hash * salts[i] >> 27) & 1) ==
			0)
			return false;
	return true;
}
