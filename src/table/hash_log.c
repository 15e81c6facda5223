#include "table/hash_log.h"

#include "base/spill.h"

struct HashLog
{
	MemoryContext context;
	SpillFile *spill; /* NULL until it is needed */
	int64 spilled;	  /* hashes, as places are */
	uint32 *tail;	  /* NULL until it is needed */
	int tail_count;
	Scratch scratch;
};

HashLog *
hash_log_create(void)
{
	HashLog *log = palloc(sizeof(HashLog));

	*log = (HashLog){CurrentMemoryContext};
	scratch_init(&log->scratch);
	return log;
}

static void
spill_tail(HashLog *log)
{
	if (log->spill == NULL)
		log->spill = spill_create_in(log->context);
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
	uint32 *hashes;

	if (run.place >= log->spilled)
		return log->tail + (run.place - log->spilled);
	hashes = scratch_reserve(&log->scratch, run.count * sizeof(uint32));
	spill_read(log->spill, run.place * (int64) sizeof(uint32), hashes, run.count * sizeof(uint32));
	return hashes;
}
