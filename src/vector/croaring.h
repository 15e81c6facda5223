/*
 * CRoaring's functions, from a copy that shares no symbols with the rest of the process.
 *
 * PostgreSQL loads a library and all that it links into one global scope, and CRoaring's symbols
 * have no versions. Were it linked, an extension with its own CRoaring, such as pg_roaringbitmap,
 * and this one would call whichever came first, with the other's structs.
 */
#ifndef PAIMON_VECTOR_CROARING_H
#define PAIMON_VECTOR_CROARING_H

#include <roaring/roaring.h>

/* clang-format off */
/* Those that CRoaring 0.2 and 4 both export, without the prefix "roaring_". */
#define CROARING_FUNCTIONS(each) \
	each(bitmap_add_checked) \
	each(bitmap_add_many) \
	each(bitmap_and_inplace) \
	each(bitmap_andnot_inplace) \
	each(bitmap_create_with_capacity) \
	each(bitmap_free) \
	each(bitmap_from_range) \
	each(bitmap_get_cardinality) \
	each(bitmap_or_inplace) \
	each(bitmap_portable_deserialize_safe) \
	each(bitmap_portable_deserialize_size) \
	each(bitmap_portable_serialize) \
	each(bitmap_portable_size_in_bytes) \
	each(bitmap_range_cardinality) \
	each(bitmap_run_optimize) \
	each(bitmap_to_uint32_array) \
	each(iterate)
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name */
#define CROARING_POINTER(name) __typeof__(roaring_##name) *name;

typedef struct CRoaring
{
	CROARING_FUNCTIONS(CROARING_POINTER)
} CRoaring;

/* Empty until croaring_load() has returned. */
extern CRoaring roaring;

extern void croaring_load(void);

#endif
