#include "format/parquet/bloom.h"

#include "format/parquet/thrift.h"
#include "format/xxhash.h"

#define BLOCK_SIZE 32
#define MAX_HEADER_SIZE 64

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
	uint64 hash = xxhash64(plain);
	int64 number = (int64) ((hash >> 32) * (blocks.size / BLOCK_SIZE) >> 32);
	Bytes block = input_read(file, blocks.offset + number * BLOCK_SIZE, BLOCK_SIZE, scratch);

	for (size_t i = 0; i < lengthof(salts); i++)
		if ((load_le32(block.data + i * sizeof(uint32)) >> ((uint32) hash * salts[i] >> 27) & 1) ==
			0)
			return false;
	return true;
}
