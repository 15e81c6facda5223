/*
 * Compressed sets of numbers below 2^63: the positions in a deletion vector, or row addresses. A
 * bitmap is freed with the context that was current when it was made. This is the only module that
 * calls CRoaring.
 */
#ifndef PAIMON_VECTOR_BITMAP_H
#define PAIMON_VECTOR_BITMAP_H

#include "base/cursor.h"
#include "vector/batch.h"

typedef struct Bitmap Bitmap;

extern Bitmap *bitmap_create(void);

/* Returns false if it was a member already. */
extern bool bitmap_add(Bitmap *bitmap, int64 member);
extern void bitmap_unite(Bitmap *bitmap, const Bitmap *other);
extern void bitmap_subtract(Bitmap *bitmap, const Bitmap *other);
extern void bitmap_intersect(Bitmap *bitmap, const Bitmap *other);

extern int64 bitmap_count(const Bitmap *bitmap);
extern int64 bitmap_count_range(const Bitmap *bitmap, int64 first, int64 count);

/* Adds member - first for each of other's members in the range. */
extern void bitmap_add_slice(Bitmap *bitmap, const Bitmap *other, int64 first, int64 count);

/* Removes the rows for which first + row is a member. */
extern void bitmap_deselect(const Bitmap *bitmap, int64 first, Selection *selection);

/* Roaring's portable formats. The narrow one holds members below 2^32 only. */
typedef enum BitmapFormat
{
	BITMAP_NARROW,
	BITMAP_WIDE
} BitmapFormat;

extern void bitmap_write(const Bitmap *bitmap, BitmapFormat format, StringInfo out);

/* Reads untrusted bytes, in which every member must be below the limit. */
extern Bitmap *bitmap_read(Cursor *cursor, BitmapFormat format, int64 limit);

/* How many members untrusted bytes in the narrow format claim. It is far quicker than reading. */
extern int64 bitmap_stored_count(Cursor cursor);

/* Reads what bitmap_write() of this build wrote in the wide format, without checking members. */
extern Bitmap *bitmap_restore(Cursor *cursor);

#endif
