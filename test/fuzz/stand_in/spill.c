/* Temporary files, in memory. */
#include "base/spill.h"

#include "base/settings.h"

struct SpillFile
{
	StringInfoData content;
};

size_t
query_memory_limit(void)
{
	return 0;
}

SpillFile *
spill_create_in(MemoryContext context)
{
	MemoryContext caller = MemoryContextSwitchTo(context);
	SpillFile *spill = palloc(sizeof(SpillFile));

	initStringInfo(&spill->content);
	MemoryContextSwitchTo(caller);
	return spill;
}

void
spill_write(SpillFile *spill, int64 place, Bytes bytes)
{
	enlargeStringInfo(&spill->content, (int) Min(place + bytes.size, MaxAllocSize));
	memcpy(spill->content.data + place, bytes.data, bytes.size);
}

void
spill_read(SpillFile *spill, int64 place, void *out, size_t size)
{
	memcpy(out, spill->content.data + place, size);
}
