/* Lets a test see the memory that libraries take past PostgreSQL's contexts. */
#include "postgres.h"

#include <malloc.h>

#include "fmgr.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(heap_size);

/* glibc keeps a few freed chunks of each small size, and counts them as in use. */
static void
fill_chunk_cache(void)
{
	for (size_t size = 24; size <= 1032; size += 16)
	{
		void *volatile chunks[16];

		for (size_t i = 0; i < lengthof(chunks); i++)
			chunks[i] = malloc(size);
		for (size_t i = 0; i < lengthof(chunks); i++)
			free(chunks[i]);
	}
}

Datum
heap_size(PG_FUNCTION_ARGS)
{
	struct mallinfo2 heap;

	fill_chunk_cache();
	heap = mallinfo2();
	PG_RETURN_INT64((int64) (heap.uordblks + heap.hblkhd));
}
