/*
 * Reads untrusted bytes in order. Each step checks that the bytes are there, and otherwise reports
 * the file as damaged, so a parser needs no bounds checks of its own. The append functions write
 * the same encodings.
 */
#ifndef PAIMON_BASE_CURSOR_H
#define PAIMON_BASE_CURSOR_H

#include "base/failure.h"

typedef struct Cursor
{
	const uint8 *next;
	const uint8 *end;
	const Origin *origin;
} Cursor;

static inline Cursor
cursor_over(Bytes bytes, const Origin *origin)
{
	return (Cursor){bytes.data, bytes.data + bytes.size, origin};
}

static inline size_t
cursor_remaining(const Cursor *cursor)
{
	return cursor->end - cursor->next;
}

/* A negative size becomes a huge one, and fails too. */
static inline Bytes
cursor_take(Cursor *cursor, uint64 size)
{
	Bytes taken = {cursor->next, size};

	if (unlikely(size > cursor_remaining(cursor)))
		fail_damaged(cursor->origin,
					 "data ends too early (" UINT64_FORMAT " bytes needed, %zu left)", size,
					 cursor_remaining(cursor));
	cursor->next += size;
	return taken;
}

/* Takes size bytes as a cursor of their own. */
static inline Cursor
cursor_split(Cursor *cursor, uint64 size)
{
	return cursor_over(cursor_take(cursor, size), cursor->origin);
}

static inline uint8
cursor_byte(Cursor *cursor)
{
	return cursor_take(cursor, 1).data[0];
}

static inline uint32
load_le32(const uint8 *data)
{
	uint32 value;

	memcpy(&value, data, sizeof(value));
	return value;
}

static inline uint64
load_le64(const uint8 *data)
{
	uint64 value;

	memcpy(&value, data, sizeof(value));
	return value;
}

static inline uint16
cursor_le16(Cursor *cursor)
{
	const uint8 *data = cursor_take(cursor, 2).data;

	return data[0] | data[1] << 8;
}

static inline uint32
cursor_le32(Cursor *cursor)
{
	return load_le32(cursor_take(cursor, 4).data);
}

static inline uint64
cursor_le64(Cursor *cursor)
{
	return load_le64(cursor_take(cursor, 8).data);
}

static inline uint32
cursor_be32(Cursor *cursor)
{
	return pg_bswap32(cursor_le32(cursor));
}

/* Base 128, low bits first. */
static inline uint64
cursor_varint(Cursor *cursor)
{
	uint64 value = 0;

	for (int shift = 0; shift < 64; shift += 7)
	{
		uint8 byte = cursor_byte(cursor);

		value |= (uint64) (byte & 0x7F) << shift;
		if (byte < 0x80)
			return value;
	}
	fail_damaged(cursor->origin, "an integer is longer than 10 bytes");
}

/* Zigzag encoding numbers 0, -1, 1, -2 and so on from 0, so that small negatives stay short. */
static inline int64
unzigzag(uint64 value)
{
	return (int64) ((value >> 1) ^ -(value & 1));
}

static inline int64
cursor_zigzag(Cursor *cursor)
{
	return unzigzag(cursor_varint(cursor));
}

/* A zigzag length, then that many bytes. */
static inline Bytes
cursor_sized(Cursor *cursor)
{
	return cursor_take(cursor, cursor_zigzag(cursor));
}

static inline const char *
cursor_string(Cursor *cursor)
{
	return (const char *) bytes_copy(cursor_sized(cursor)).data;
}

static inline void
append_le32(StringInfo out, uint32 value)
{
	append_bytes(out, &value, sizeof(value));
}

static inline void
append_le64(StringInfo out, uint64 value)
{
	append_bytes(out, &value, sizeof(value));
}

static inline void
append_be32(StringInfo out, uint32 value)
{
	append_le32(out, pg_bswap32(value));
}

static inline void
append_byte(StringInfo out, uint8 value)
{
	append_bytes(out, &value, 1);
}

static inline void
append_varint(StringInfo out, uint64 value)
{
	for (; value >= 0x80; value >>= 7)
		append_byte(out, value | 0x80);
	append_byte(out, value);
}

static inline void
append_zigzag(StringInfo out, int64 value)
{
	append_varint(out, ((uint64) value << 1) ^ (uint64) (value >> 63));
}

static inline void
append_sized(StringInfo out, Bytes bytes)
{
	append_zigzag(out, (int64) bytes.size);
	append_bytes(out, bytes.data, bytes.size);
}

static inline void
append_string(StringInfo out, const char *string)
{
	append_sized(out, bytes_of_string(string));
}

#endif
