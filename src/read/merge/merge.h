/* Merges sorted runs of records by key. */
#ifndef PAIMON_READ_MERGE_MERGE_H
#define PAIMON_READ_MERGE_MERGE_H

#include "read/merge/engine.h"
#include "vector/filter.h"

typedef struct SortedRun
{
	BatchSource *source; /* has the rules' columns, and each key at most once */
	int64 level;
} SortedRun;

typedef ArrayOf(SortedRun) SortedRunArray;

/* Yields one record for each key, retractions included, if it passes the filter. */
extern BatchSource *merge_open(const MergeRules *rules, SortedRunArray runs, Filter *filter);

/* A word that orders as the value does, though it may tie where values do not. */
static inline uint64
order_prefix(Layout layout, const Value *value)
{
	const uint64 sign = UINT64CONST(1) << 63;
	uint64 word = 0;

	if (value->is_null)
		return 0;
	switch (layout)
	{
		case LAYOUT_INTEGER:
			return value->integer ^ sign;
		case LAYOUT_WIDE:
			return (uint64) (value->wide >> 64) ^ sign;
		case LAYOUT_REAL:
			return isnan(value->real)	? PG_UINT64_MAX
				   : value->integer < 0 ? ~(uint64) value->integer
										: value->integer ^ sign;
		case LAYOUT_BYTES:
			if (value->bytes.size >= sizeof(word))
				memcpy(&word, value->bytes.data, sizeof(word));
			else
				memcpy(&word, value->bytes.data, value->bytes.size);
			return pg_bswap64(word);
	}
	pg_unreachable();
}

#endif
