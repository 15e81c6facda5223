/* Abbreviated keys, as in PostgreSQL's sort: one word that decides most comparisons. */
#ifndef PAIMON_VECTOR_ORDER_PREFIX_H
#define PAIMON_VECTOR_ORDER_PREFIX_H

#include "vector/value.h"

/* A string's first eight bytes, as a big-endian number. */
static inline uint64
bytes_order_prefix(Bytes string)
{
	uint64 word = 0;

	if (likely(string.size >= sizeof(word)))
		memcpy(&word, string.data, sizeof(word));
	else if (string.size > 0)
		memcpy(&word, string.data, string.size);
	return pg_bswap64(word);
}

/* A word that orders as the value does, though it may tie where values do not. */
static inline uint64
order_prefix(Layout layout, const Value *value)
{
	const uint64 sign = UINT64CONST(1) << 63;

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
			return bytes_order_prefix(value->bytes);
	}
	pg_unreachable();
}

#endif
