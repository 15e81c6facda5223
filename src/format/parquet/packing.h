/* Parquet's encodings of integers: packed bits, alone, mixed with runs, or as differences. */
#ifndef PAIMON_FORMAT_PARQUET_PACKING_H
#define PAIMON_FORMAT_PARQUET_PACKING_H

#include "base/cursor.h"

/* RLE: runs of one value mixed with runs of packed ones. */
typedef struct RunDecoder
{
	Cursor input;
	int bit_width;
	uint64 left; /* in the current run */
	uint32 repeated;
	Bytes packed; /* data is NULL in a repeated run */
	uint64 packed_index;
} RunDecoder;

extern void run_decoder_init(RunDecoder *decoder, Cursor input, int bit_width);
extern void run_decoder_read(RunDecoder *decoder, uint32 *out, int count);
extern void run_decoder_skip(RunDecoder *decoder, int64 count);

/* Skips the next values if they are one run of this value, as levels nearly always are. */
extern bool run_decoder_skip_repeats(RunDecoder *decoder, uint32 value, int count);

extern void run_encode(const uint32 *values, int count, int bit_width, StringInfo out);

/* DELTA_BINARY_PACKED. Arithmetic wraps, so the low half of a result is right for INT32. */
typedef struct DeltaDecoder
{
	Cursor input;
	uint64 miniblock_count;
	uint64 miniblock_values;
	uint64 values_left;
	bool first_pending;
	uint64 previous;
	uint64 min_delta;
	Cursor bit_widths; /* of the block's miniblocks that are still to come */
	int bit_width;
	Bytes packed;
	uint64 packed_index;
} DeltaDecoder;

extern void delta_decoder_init(DeltaDecoder *decoder, Cursor input);
extern void delta_decoder_read(DeltaDecoder *decoder, int64 *out, int count);

/* What follows the encoded integers. */
extern Cursor delta_decoder_remainder(DeltaDecoder decoder);

/* Bits past the end read as zero. */
static inline uint64
packed_value(Bytes packed, uint64 index, int bit_width)
{
	uint64 bit = index * bit_width;
	uint128 window = 0;

	if (likely(bit / 8 + sizeof(window) <= packed.size))
		memcpy(&window, packed.data + bit / 8, sizeof(window));
	else if (bit / 8 < packed.size)
		memcpy(&window, packed.data + bit / 8, packed.size - bit / 8);
	return (uint64) ((window >> (bit % 8)) & (((uint128) 1 << bit_width) - 1));
}

#endif
