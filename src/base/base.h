/*
 * What every layer may use of PostgreSQL: memory contexts, errors, interrupts and string buffers.
 *
 * Code below fdw/ allocates in the current context and frees nothing by hand. What a context does
 * not own, such as a descriptor or a library's handle, is tied to one with on_context_reset().
 */
#ifndef PAIMON_BASE_BASE_H
#define PAIMON_BASE_BASE_H

#include "base/compat.h"

#include "common/int.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "port/pg_bswap.h"
#include "utils/memutils.h"

#if defined(WORDS_BIGENDIAN) || !defined(HAVE_INT128)
#error "paimon_fdw needs a little-endian machine with 128-bit integers"
#endif

#define PAIMON_FDW_VERSION "0.2.0"

/* The struct of which *pointer is a member. */
#define container_of(pointer, type, member) ((type *) ((char *) (pointer) -offsetof(type, member)))

/* A pointer and a length. It does not own the bytes, and they need not end in a NUL. */
typedef struct Bytes
{
	const uint8 *data;
	size_t size;
} Bytes;

/* Scratch space that grows on demand, in the context that was current at scratch_init(). */
typedef struct Scratch
{
	MemoryContext context;
	uint8 *data;
	size_t capacity;
} Scratch;

static inline Bytes
bytes_of(const void *data, size_t size)
{
	return (Bytes){data, size};
}

static inline Bytes
bytes_of_string(const char *string)
{
	return bytes_of(string, strlen(string));
}

static inline Bytes
bytes_of_buffer(const StringInfoData *buffer)
{
	return bytes_of(buffer->data, buffer->len);
}

static inline bool
bytes_equal(Bytes a, Bytes b)
{
	return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* As memcmp(), with a prefix before the longer string. */
static inline int
bytes_compare(Bytes a, Bytes b)
{
	size_t common = Min(a.size, b.size);
	int order = common > 0 ? memcmp(a.data, b.data, common) : 0;

	return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

static inline void
append_bytes(StringInfo out, const void *data, size_t size)
{
	if (unlikely(size >= (size_t) (out->maxlen - out->len)))
		enlargeStringInfo(out, (int) Min(size, MaxAllocSize));
	if (size > 0)
		memcpy(out->data + out->len, data, size);
	out->len += (int) size;
	out->data[out->len] = '\0';
}

/* Is it a byte of UTF-8 other than a character's first? */
static inline bool
continues_character(uint8 byte)
{
	return (byte & 0xC0) == 0x80;
}

/* The copy ends in a NUL that its size does not count. */
extern Bytes bytes_copy(Bytes bytes);

/* Is it UTF-8, with no NUL? */
extern bool bytes_are_text(Bytes bytes);

extern bool string_starts_with(const char *string, const char *prefix);
extern bool string_ends_with(const char *string, const char *suffix);
extern char *string_trim(const char *string);

static inline char *
string_copy_if_any(const char *string)
{
	return string != NULL ? pstrdup(string) : NULL;
}

/* NULL counts as the empty string. */
static inline bool
strings_are_same(const char *a, const char *b)
{
	return strcmp(a != NULL ? a : "", b != NULL ? b : "") == 0;
}

/* Accepts a decimal integer and nothing else. */
extern bool parse_integer(const char *text, int64 *result);

/* The fewest digits that read back as the same float or double. */
extern char *shortest_decimal(double number, bool single_precision);

extern char *random_uuid(void);

extern void scratch_init(Scratch *scratch);

/* Returns room for at least size bytes. What it held before is lost. */
extern void *scratch_reserve(Scratch *scratch, size_t size);

/*
 * AddressSanitizer sees only the blocks that a context gets from malloc(). With these sizes, each
 * chunk over 128 bytes is a block of its own.
 */
#ifdef __SANITIZE_ADDRESS__
#undef ALLOCSET_DEFAULT_SIZES
#define ALLOCSET_DEFAULT_SIZES 0, 1024, 1024
#endif

#define context_create(name)                                                                       \
	AllocSetContextCreate(CurrentMemoryContext, name, ALLOCSET_DEFAULT_SIZES)

/*
 * Calls release(argument) when the current context is reset or deleted. Register before acquiring,
 * so that running out of memory here cannot leak the resource.
 */
extern void on_context_reset(MemoryContextCallbackFunction release, void *argument);

/* Returns the result of a library's allocation, or raises an error if it is NULL. */
extern void *require_memory(void *allocated);

#endif
