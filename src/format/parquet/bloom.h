/* Parquet's split-block Bloom filters. */
#ifndef PAIMON_FORMAT_PARQUET_BLOOM_H
#define PAIMON_FORMAT_PARQUET_BLOOM_H

#include "format/parquet/metadata.h"

/*
 * Where the blocks of the filter at this offset lie. The size is 0 for a kind that we do not know.
 */
extern FileRange bloom_locate(InputFile *file, int64 offset, Scratch *scratch);

/* "plain" is a value in the plain encoding, but without a string's length before it. */
extern bool bloom_may_contain(InputFile *file, FileRange blocks, Bytes plain, Scratch *scratch);

#endif
