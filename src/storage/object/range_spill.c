#include "storage/object/range_spill.h"

#include "base/spill.h"

typedef struct SpilledRange
{
	FileRange range;
	int64 place; /* in the file */
} SpilledRange;

struct RangeSpill
{
	MemoryContext context;
	SpillFile *file;
	ArrayOf(SpilledRange) ranges;
};

RangeSpill *
range_spill_create(void)
{
	RangeSpill *spill = palloc(sizeof(RangeSpill));

	*spill = (RangeSpill){CurrentMemoryContext, spill_create_in(CurrentMemoryContext)};
	return spill;
}

void
range_spill_clear(RangeSpill *spill)
{
	spill->ranges.count = 0;
}

void
range_spill_add(RangeSpill *spill, int64 offset, Bytes bytes)
{
	MemoryContext caller = MemoryContextSwitchTo(spill->context);
	SpilledRange spilled = {{offset, (int64) bytes.size}};

	Assert(spill->ranges.count == 0 ||
		   offset >= array_last(spill->ranges).range.offset + array_last(spill->ranges).range.size);
	if (spill->ranges.count > 0)
		spilled.place = array_last(spill->ranges).place + array_last(spill->ranges).range.size;
	spill_write(spill->file, spilled.place, bytes);
	array_push(spill->ranges, spilled);
	MemoryContextSwitchTo(caller);
}

static int
compare_to_range(const void *offset, const void *spilled)
{
	FileRange range = ((const SpilledRange *) spilled)->range;

	return (*(const int64 *) offset >= range.offset + range.size) -
		   (*(const int64 *) offset < range.offset);
}

int64
range_spill_read(const RangeSpill *spill, FileRange wanted, uint8 *out)
{
	const SpilledRange *spilled =
		spill->ranges.count == 0 ? NULL
								 : bsearch(&wanted.offset, spill->ranges.items, spill->ranges.count,
										   sizeof(SpilledRange), compare_to_range);
	int64 skipped, size;

	if (spilled == NULL)
		return 0;
	skipped = wanted.offset - spilled->range.offset;
	size = Min(wanted.size, spilled->range.size - skipped);
	spill_read(spill->file, spilled->place + skipped, out, size);
	return size;
}
