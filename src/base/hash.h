/* Hashes for tables in memory. They never reach a file, so they may change. */
#ifndef PAIMON_BASE_HASH_H
#define PAIMON_BASE_HASH_H

#include "base/base.h"

#define HASH_SALT_A UINT64CONST(0x9E3779B97F4A7C15)
#define HASH_SALT_B UINT64CONST(0xD6E8FEB86659FD93)

static inline uint64
hash_two_words(uint64 a, uint64 b)
{
	uint128 product = (uint128) (a ^ HASH_SALT_A) * (b ^ HASH_SALT_B);

	return (uint64) product ^ (uint64) (product >> 64);
}

static inline uint64
hash_word(uint64 word)
{
	return hash_two_words(hash_two_words(word, 0), 0);
}

/* Sixteen bytes a step: PostgreSQL's hash_bytes() would cost more than decoding the string. */
static inline uint64
hash_of_bytes(Bytes bytes)
{
	uint64 hash = bytes.size * HASH_SALT_A;
	uint64 words[2] = {0, 0};

	if (bytes.size >= 16)
	{
		for (size_t at = 0; at + 16 < bytes.size; at += 16)
		{
			memcpy(words, bytes.data + at, 16);
			hash = hash_two_words(words[0], words[1] ^ hash);
		}
		memcpy(words, bytes.data + bytes.size - 16, 16);
	}
	else if (bytes.size >= 8)
	{
		memcpy(&words[0], bytes.data, 8);
		memcpy(&words[1], bytes.data + bytes.size - 8, 8);
	}
	else
	{
		for (size_t at = 0; at < bytes.size; at++)
			words[0] = words[0] << 8 | bytes.data[at];
	}
	return hash_two_words(hash_two_words(words[0], words[1] ^ hash), 0);
}

#endif
