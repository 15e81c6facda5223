#include "format/checksum.h"

#include <libdeflate.h>

uint32
checksum_crc32(Bytes bytes)
{
	return libdeflate_crc32(0, bytes.data, bytes.size);
}

uint32
checksum_crc32_extend(uint32 checksum, Bytes more)
{
	return more.size > 0 ? libdeflate_crc32(checksum, more.data, more.size) : checksum;
}

bool
checksum_holds(Bytes bytes, uint32 expected)
{
	return checksum_crc32(bytes) == expected;
}
