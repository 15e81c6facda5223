#include "storage/object/range_spill.h"

#include "base/spill.h"

typedef struct ParkedRange
{
	FileRange range;
	int64 place; /* in the file */
} ParkedRange;

struct Parking
{
	MemoryContext context;
	SpillFile *file;
	ArrayOf(ParkedRange) ranges;
};

Parking *
parking_create(void)
{
	Parking *parking = palloc(sizeof(Parking));

	*parking = (Parking){CurrentMemoryContext, spill_create_in(CurrentMemoryContext)};
	return parking;
}

void
parking_clear(Parking *parking)
{
	parking->ranges.count = 0;
}

void
parking_add(Parking *parking, int64 offset, Bytes bytes)
{
	MemoryContext caller = MemoryContextSwitchTo(parking->context);
	ParkedRange parked = {{offset, (int64) bytes.size}};

	Assert(parking->ranges.count == 0 || offset >= array_last(parking->ranges).range.offset +
													   array_last(parking->ranges).range.size);
	if (parking->ranges.count > 0)
		parked.place = array_last(parking->ranges).place + array_last(parking->ranges).range.size;
	spill_write(parking->file, parked.place, bytes);
	array_push(parking->ranges, parked);
	MemoryContextSwitchTo(caller);
}

static int
compare_to_range(const void *offset, const void *parked)
{
	FileRange range = ((const ParkedRange *) parked)->range;

	return (*(const int64 *) offset >= range.offset + range.size) -
		   (*(const int64 *) offset < range.offset);
}

int64
parking_read(const Parking *parking, FileRange wanted, uint8 *out)
{
	const ParkedRange *parked =
		parking->ranges.count == 0
			? NULL
			: bsearch(&wanted.offset, parking->ranges.items, parking->ranges.count,
					  sizeof(ParkedRange), compare_to_range);
	int64 skipped, size;

	if (parked == NULL)
		return 0;
	skipped = wanted.offset - parked->range.offset;
	size = Min(wanted.size, parked->range.size - skipped);
	spill_read(parking->file, parked->place + skipped, out, size);
	return size;
}
