#include "table/hash/hash_log.h"

#include "base/spill.h"

struct HashLog
{
	MemoryContext context;
	SpillFile *spill; /* NULL until it is needed */
	int64 spilled;	  /* hashes, as places are */
	uint32 *tail;	  /* NULL until it is needed */
	int tail_count;

	/* What was last read from the file. Most runs are short, and are read in their order. */
	uint32 *window;
	int64 window_start;
	int64 window_end;
};

HashLog *
hash_log_create(void)
{
	HashLog *log = palloc(sizeof(HashLog));

	*log = (HashLog){CurrentMemoryContext};
	return log;
}

static void
spill_tail(HashLog *log)
{
	if (log->spill == NULL)
	{
		log->window = MemoryContextAlloc(log->context, MAX_RUN_HASHES * sizeof(uint32));
		log->spill = spill_create_in(log->context);
	}
	spill_append(log->spill, bytes_of(log->tail, log->tail_count * sizeof(uint32)));
	log->spilled += log->tail_count;
	log->tail_count = 0;
}

HashRun
hash_log_append(HashLog *log, int bucket, const uint32 *hashes, int count)
{
	Assert(count > 0 && count <= MAX_RUN_HASHES);
	if (log->tail == NULL)
		log->tail = MemoryContextAlloc(log->context, MAX_RUN_HASHES * sizeof(uint32));
	if (log->tail_count + count > MAX_RUN_HASHES)
		spill_tail(log);
	memcpy(log->tail + log->tail_count, hashes, count * sizeof(uint32));
	log->tail_count += count;
	return (HashRun){bucket, count, log->spilled + log->tail_count - count};
}

const uint32 *
hash_log_read(HashLog *log, HashRun run)
{
	if (run.place >= log->spilled)
		return log->tail + (run.place - log->spilled);
	if (run.place < log->window_start || run.place + run.count > log->window_end)
	{
		int64 count = Min(log->spilled - run.place, MAX_RUN_HASHES);

		log->window_start = log->window_end = run.place;
		spill_read(log->spill, run.place * (int64) sizeof(uint32), log->window,
				   count * sizeof(uint32));
		log->window_end += count;
	}
	return log->window + (run.place - log->window_start);
}
