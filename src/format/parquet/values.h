/* Decodes the values of a page, in any encoding, to the layout of a Paimon type. */
#ifndef PAIMON_FORMAT_PARQUET_VALUES_H
#define PAIMON_FORMAT_PARQUET_VALUES_H

#include "format/parquet/metadata.h"
#include "format/parquet/packing.h"
#include "vector/batch.h"

#define INT96_SIZE 12
#define JULIAN_DAY_OF_1970 2440588

typedef struct ValueDecoder
{
	const ParquetField *column;
	const DataType *type;
	int plain_size;	   /* of one value; 0 for booleans and byte arrays */
	int128 multiplier; /* from the file's unit to the type's, as is divisor */
	int128 divisor;

	Encoding encoding;
	Cursor input;
	int64 index; /* of the next value, for the encodings that address by it */
	RunDecoder runs;
	DeltaDecoder deltas; /* the integers, or the lengths of byte arrays */
	DeltaDecoder prefix_lengths;
	StringInfoData previous; /* the last byte array, whose prefix the next may share */
	Scratch assembled;		 /* values that are not in one piece in the page */
} ValueDecoder;

/* Fails if the column cannot hold values of the type. */
extern void value_decoder_init(ValueDecoder *decoder, const ParquetField *column,
							   const DataType *type, const Origin *origin);

/* Not for the dictionary encodings, whose pages hold no values. */
extern void value_decoder_start(ValueDecoder *decoder, Encoding encoding, Cursor input);

/* Decodes at most BATCH_ROWS cells. Byte arrays are valid until the next call. */
extern void value_decoder_read(ValueDecoder *decoder, VectorSpace *out, int count);

/* May overwrite the space. */
extern void value_decoder_skip(ValueDecoder *decoder, VectorSpace *space, int count);

/* A bound from statistics, or NULL if it is absent or cannot be trusted. */
extern Value value_decoder_bound(const ValueDecoder *decoder, Bytes bound);

#endif
