/*
 * How much a file may hold. Without limits, a few damaged bytes could claim any amount of memory.
 * docs/limits.md states them.
 */
#ifndef PAIMON_BASE_FILE_LIMITS_H
#define PAIMON_BASE_FILE_LIMITS_H

#include "base/failure.h"

#define MEGABYTE ((size_t) 1024 * 1024)

#define MAX_JSON_SIZE (16 * MEGABYTE)
#define MAX_FOOTER_SIZE (64 * MEGABYTE)

/* A page, a block, a dictionary, or the values of a column that are decoded together. */
#define MAX_PIECE_SIZE (512 * MEGABYTE)

/* Of one list or map. A run of a few bytes can claim billions. */
#define MAX_ITEMS 16000000

/*
 * Of nesting. A file's schema takes several levels for each of a type's, and more for a shredded
 * VARIANT.
 */
#define MAX_TYPE_DEPTH 64
#define MAX_SCHEMA_DEPTH 512

/* Columns and the fields inside them. Each field of a column that is read gets its own buffers. */
#define MAX_SCHEMA_FIELDS 100000
#define MAX_COLUMN_FIELDS 5000

static inline void
limit_size(uint64 size, size_t limit, const char *what, const Origin *origin)
{
	if (unlikely(size > limit))
		fail_unsupported_file(origin, "%s of more than %zu MB", what, limit / MEGABYTE);
}

static inline void
limit_count(uint64 count, int limit, const char *what, const char *unit, const Origin *origin)
{
	if (unlikely(count > (uint64) limit))
		fail_unsupported_file(origin, "%s of more than %d %s", what, limit, unit);
}

static inline void
limit_values_size(uint64 size, const Origin *origin)
{
	limit_size(size, MAX_PIECE_SIZE, "a batch of values", origin);
}

static inline void
limit_items(uint64 count, const Origin *origin)
{
	limit_count(count, MAX_ITEMS, "a list or map", "items", origin);
}

static inline void
limit_schema(uint64 field_count, int depth, const Origin *origin)
{
	limit_count(field_count, MAX_SCHEMA_FIELDS, "a schema", "fields", origin);
	limit_count(depth, MAX_SCHEMA_DEPTH, "a schema", "levels", origin);
}

#endif
