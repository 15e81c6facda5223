/*
 * Unions of serialized sets: the bitmaps and sketches that Paimon's aggregate functions rbm32,
 * rbm64, theta_sketch and hll_sketch keep in a BYTES column.
 *
 * Java parses and serializes its running result once for each record. Here a union stays open
 * across all values of a key, so the time is that of reading each once. The result has the same
 * members, hashes or registers as Java's, but not always the same bytes.
 *
 * A value is checked for all that Java relies on. One that passes can therefore be stored without
 * making Java's merge fail later.
 */
#ifndef PAIMON_FORMAT_SKETCH_UNION_H
#define PAIMON_FORMAT_SKETCH_UNION_H

#include "base/cursor.h"

/* A union lives in the current context, which must be the same for all its calls. */
typedef struct UnionMethods
{
	size_t size; /* of a union, which is empty when zeroed */

	/*
	 * The bytes must stay valid until write(). is_older puts the value before those so far instead
	 * of after them, which only matters to the precision of an HLL sketch.
	 */
	void (*add)(void *state, Cursor *value, bool is_older);

	void (*write)(void *state, StringInfo out);
} UnionMethods;

extern const UnionMethods roaring32_union;
extern const UnionMethods roaring64_union;
extern const UnionMethods theta_union;
extern const UnionMethods hll_union;

static inline void
append_le16(StringInfo out, uint16 value)
{
	append_bytes(out, &value, sizeof(value));
}

#endif
