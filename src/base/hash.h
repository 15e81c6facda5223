/* Hashes for tables in memory. They never reach a file, so they may change. */
#ifndef PAIMON_BASE_HASH_H
#define PAIMON_BASE_HASH_H

#include "base/cursor.h"

#define HASH_SALT_A UINT64CONST(0x9E3779B97F4A7C15)
#define HASH_SALT_B UINT64CONST(0xD6E8FEB86659FD93)

static inline uint64
hash_two_words(uint64 a, uint64 b)
{
	a ^= HASH_SALT_A;
	b ^= HASH_SALT_B;

	/* Given one product to take both halves of, GCC passes it through the stack. */
	return a * b ^ (uint64) ((uint128) a * b >> 64);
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
	uint64 salt = bytes.size * HASH_SALT_A;
	uint64 sum = 0;
	uint64 first = 0;
	uint64 second = 0;

	/* The steps do not depend on each other, so the processor overlaps them. */
	for (size_t at = 0; at + 16 < bytes.size; at += 16, salt += HASH_SALT_B)
		sum += hash_two_words(load_le64(bytes.data + at) + salt,
							  load_le64(bytes.data + at + 8) ^ salt);
	if (bytes.size >= 8)
	{
		first = load_le64(bytes.data + (bytes.size >= 16 ? bytes.size - 16 : 0));
		second = load_le64(bytes.data + bytes.size - 8);
	}
	else
		for (size_t at = 0; at < bytes.size; at++)
			first = first << 8 | bytes.data[at];
	return hash_two_words(sum + hash_two_words(first + salt, second ^ salt), 0);
}

#endif
