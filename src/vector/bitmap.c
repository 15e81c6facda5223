/* Uses only calls that CRoaring 0.2 and 4 share, so 64-bit sets are built from 32-bit ones here. */
#include "vector/bitmap.h"

#include "base/array.h"
#include "vector/croaring.h"

#define PART_SIZE (INT64CONST(1) << 32)
#define MEMBERS_PER_STEP 1024

/* The members that share their upper 32 bits. */
typedef struct Part
{
	int64 first;
	roaring_bitmap_t *bits;
} Part;

struct Bitmap
{
	MemoryContext context;
	ArrayOf(Part) parts;	   /* ascending */
	roaring_bitmap_t *scratch; /* a temporary, kept here so that an error frees it */
};

/* Moves the members of a 32-bit bitmap into a Bitmap, checking that they ascend within bounds. */
typedef struct Transfer
{
	Bitmap *target;
	int64 shift;
	int64 lowest; /* that the next member may be */
	int64 limit;
	int count;
	int64 part_first; /* of the pending members */
	uint32 pending[MEMBERS_PER_STEP];
} Transfer;

static void
set_scratch(Bitmap *bitmap, roaring_bitmap_t *bits)
{
	if (bitmap->scratch != NULL)
		roaring.bitmap_free(bitmap->scratch);
	bitmap->scratch = bits;
}

static void
release_bitmap(void *argument)
{
	Bitmap *bitmap = argument;

	set_scratch(bitmap, NULL);
	array_each(part, bitmap->parts)
		if (part.bits != NULL)
			roaring.bitmap_free(part.bits);
}

Bitmap *
bitmap_create(void)
{
	Bitmap *bitmap = palloc0(sizeof(Bitmap));

	croaring_load();
	bitmap->context = CurrentMemoryContext;
	on_context_reset(release_bitmap, bitmap);
	return bitmap;
}

static inline int64
part_start(int64 member)
{
	return member & ~(PART_SIZE - 1);
}

static inline roaring_bitmap_t *
find_part(const Bitmap *bitmap, int64 member)
{
	array_each(part, bitmap->parts)
		if (part.first == part_start(member))
			return part.bits;
	return NULL;
}

static roaring_bitmap_t *
find_or_add_part(Bitmap *bitmap, int64 member)
{
	roaring_bitmap_t *bits = find_part(bitmap, member);
	MemoryContext caller;
	int at;

	if (bits != NULL)
		return bits;

	/* Make room first: an error after CRoaring has allocated would leak its bitmap. */
	caller = MemoryContextSwitchTo(bitmap->context);
	array_push(bitmap->parts, (Part){0});
	MemoryContextSwitchTo(caller);

	at = --bitmap->parts.count;
	bits = require_memory(roaring.bitmap_create_with_capacity(0));
	for (; at > 0 && bitmap->parts.items[at - 1].first > member; at--)
		bitmap->parts.items[at] = bitmap->parts.items[at - 1];
	bitmap->parts.items[at] = (Part){part_start(member), bits};
	bitmap->parts.count++;
	return bits;
}

bool
bitmap_add(Bitmap *bitmap, int64 member)
{
	Assert(member >= 0);
	return roaring.bitmap_add_checked(find_or_add_part(bitmap, member), (uint32) member);
}

void
bitmap_unite(Bitmap *bitmap, const Bitmap *other)
{
	array_each(part, other->parts)
		roaring.bitmap_or_inplace(find_or_add_part(bitmap, part.first), part.bits);
}

void
bitmap_subtract(Bitmap *bitmap, const Bitmap *other)
{
	array_each(part, other->parts)
	{
		roaring_bitmap_t *bits = find_part(bitmap, part.first);

		if (bits != NULL)
			roaring.bitmap_andnot_inplace(bits, part.bits);
	}
}

void
bitmap_intersect(Bitmap *bitmap, const Bitmap *other)
{
	array_each(part, bitmap->parts)
	{
		const roaring_bitmap_t *bits = find_part(other, part.first);

		if (bits == NULL)
			set_scratch(bitmap, require_memory(roaring.bitmap_create_with_capacity(0)));
		roaring.bitmap_and_inplace(part.bits, bits != NULL ? bits : bitmap->scratch);
	}
}

int64
bitmap_count(const Bitmap *bitmap)
{
	int64 count = 0;

	array_each(part, bitmap->parts)
		count += (int64) roaring.bitmap_get_cardinality(part.bits);
	return count;
}

/* The piece of a range that lies in a part, as [*low, *high). */
static bool
clip_range(const Part *part, int64 first, int64 count, int64 *low, int64 *high)
{
	*low = Max(first - part->first, 0);
	*high = Min(first - part->first + count, PART_SIZE);
	return *low < *high;
}

int64
bitmap_count_range(const Bitmap *bitmap, int64 first, int64 count)
{
	int64 found = 0;
	int64 low, high;

	array_each(part, bitmap->parts)
		if (clip_range(&part, first, count, &low, &high))
			found += (int64) roaring.bitmap_range_cardinality(part.bits, low, high);
	return found;
}

static void
flush_transfer(Transfer *transfer)
{
	CHECK_FOR_INTERRUPTS();
	if (transfer->count > 0)
		roaring.bitmap_add_many(find_or_add_part(transfer->target, transfer->part_first),
								transfer->count, transfer->pending);
	transfer->count = 0;
}

static bool
transfer_member(uint32 low_bits, void *argument)
{
	Transfer *transfer = argument;
	int64 member = low_bits + transfer->shift;

	if (member < transfer->lowest || member >= transfer->limit)
		return false;
	if (transfer->count == MEMBERS_PER_STEP || part_start(member) != transfer->part_first)
		flush_transfer(transfer);
	transfer->lowest = member + 1;
	transfer->part_first = part_start(member);
	transfer->pending[transfer->count++] = (uint32) member;
	return true;
}

/*
 * Adds shift + member for each member of the scratch bitmap, and frees that. Returns false if they
 * do not ascend, or if one is not below the limit.
 */
static bool
absorb_scratch(Bitmap *bitmap, int64 shift, int64 limit)
{
	Transfer transfer = {.target = bitmap, .shift = shift, .limit = limit};
	bool in_order = roaring.iterate(bitmap->scratch, transfer_member, &transfer);

	flush_transfer(&transfer);
	set_scratch(bitmap, NULL);
	return in_order;
}

void
bitmap_add_slice(Bitmap *bitmap, const Bitmap *other, int64 first, int64 count)
{
	int64 low, high;

	array_each(part, other->parts)
	{
		if (!clip_range(&part, first, count, &low, &high))
			continue;
		set_scratch(bitmap, require_memory(roaring.bitmap_from_range(low, high, 1)));
		roaring.bitmap_and_inplace(bitmap->scratch, part.bits);
		if (!absorb_scratch(bitmap, part.first - first, count))
			elog(ERROR, "a bitmap's slice is out of order");
	}
}

/* Sets marks[member - first] for the part's members among a batch's rows. */
static void
mark_members(const Part *part, int64 first, bool *marks)
{
	uint32 members[BATCH_ROWS];
	roaring_bitmap_t *found;
	int64 low, high;
	int count;

	if (!clip_range(part, first, BATCH_ROWS, &low, &high))
		return;
	found = require_memory(roaring.bitmap_from_range(low, high, 1));
	roaring.bitmap_and_inplace(found, part->bits);
	count = (int) roaring.bitmap_get_cardinality(found);
	Assert(count <= BATCH_ROWS);
	roaring.bitmap_to_uint32_array(found, members);
	roaring.bitmap_free(found);
	for (int i = 0; i < count; i++)
		marks[part->first + members[i] - first] = true;
}

void
bitmap_deselect(const Bitmap *bitmap, int64 first, Selection *selection)
{
	bool marks[BATCH_ROWS] = {false};
	int count = selection->count;
	int kept = 0;

	if (bitmap_count_range(bitmap, first, BATCH_ROWS) == 0)
		return;
	array_each(part, bitmap->parts)
		mark_members(&part, first, marks);
	for (int i = 0; i < count; i++)
	{
		RowNumber row = selection->rows[i];

		Assert(row < BATCH_ROWS);
		selection->rows[kept] = row;
		kept += !marks[row];
	}
	selection->count = kept;
}

static void
write_part(roaring_bitmap_t *bits, StringInfo out)
{
	size_t size;

	roaring.bitmap_run_optimize(bits);
	size = roaring.bitmap_portable_size_in_bytes(bits);
	enlargeStringInfo(out, (int) Min(size, MaxAllocSize));
	out->len += (int) roaring.bitmap_portable_serialize(bits, out->data + out->len);
}

void
bitmap_write(const Bitmap *bitmap, BitmapFormat format, StringInfo out)
{
	if (format == BITMAP_NARROW)
	{
		Assert(bitmap_count_range(bitmap, 0, PART_SIZE) == bitmap_count(bitmap));
		write_part(find_or_add_part(unconstify(Bitmap *, bitmap), 0), out);
		return;
	}
	append_le64(out, bitmap->parts.count);
	array_each(part, bitmap->parts)
	{
		append_le32(out, part.first / PART_SIZE);
		write_part(part.bits, out);
	}
}

static void
read_scratch(Bitmap *bitmap, Cursor *cursor)
{
	const char *data = (const char *) cursor->next;
	size_t size = roaring.bitmap_portable_deserialize_size(data, cursor_remaining(cursor));

	cursor_take(cursor, size);
	set_scratch(bitmap, size > 0 ? roaring.bitmap_portable_deserialize_safe(data, size) : NULL);
	if (bitmap->scratch == NULL)
		fail_damaged(cursor->origin, "a bitmap is malformed");
}

Bitmap *
bitmap_read(Cursor *cursor, BitmapFormat format, int64 limit)
{
	Bitmap *bitmap = bitmap_create();
	uint64 part_count = format == BITMAP_WIDE ? cursor_le64(cursor) : 1;

	for (uint64 i = 0; i < part_count; i++)
	{
		uint32 upper = format == BITMAP_WIDE ? cursor_le32(cursor) : 0;

		/* CRoaring checks sizes but not order, and trusts order when it combines bitmaps. */
		read_scratch(bitmap, cursor);
		if (upper > PG_INT32_MAX || !absorb_scratch(bitmap, upper * PART_SIZE, limit))
			fail_damaged(cursor->origin,
						 "a bitmap is out of order, or names a row past the " INT64_FORMAT
						 " of its data file",
						 limit);
	}
	return bitmap;
}

int64
bitmap_stored_count(Cursor cursor)
{
	Bitmap *holder = bitmap_create();
	int64 count;

	read_scratch(holder, &cursor);
	count = (int64) roaring.bitmap_get_cardinality(holder->scratch);
	set_scratch(holder, NULL);
	return count;
}

Bitmap *
bitmap_restore(Cursor *cursor)
{
	Bitmap *bitmap = bitmap_create();

	for (uint64 parts = cursor_le64(cursor); parts > 0; parts--)
	{
		roaring_bitmap_t *bits = find_or_add_part(bitmap, cursor_le32(cursor) * PART_SIZE);

		read_scratch(bitmap, cursor);
		roaring.bitmap_or_inplace(bits, bitmap->scratch);
		set_scratch(bitmap, NULL);
	}
	return bitmap;
}
