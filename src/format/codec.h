/* The compression codecs that Parquet, ORC and Avro files use. */
#ifndef PAIMON_FORMAT_CODEC_H
#define PAIMON_FORMAT_CODEC_H

#include "base/cursor.h"

typedef enum Codec
{
	CODEC_NONE,
	CODEC_ZSTD,
	CODEC_SNAPPY,
	CODEC_GZIP,
	CODEC_DEFLATE, /* no header or trailer */
	CODEC_LZO,
	CODEC_LZ4,		 /* one bare block */
	CODEC_LZ4_HADOOP /* blocks, with their sizes before them */
} Codec;

/* For data that must expand to exactly this size. The result may be the input itself. */
extern Bytes codec_expand(Codec codec, Bytes input, size_t size, Scratch *out,
						  const Origin *origin);

/* The most that a block can expand to, as far as its codec tells. */
extern size_t codec_expansion_bound(Codec codec, Bytes input);

/* For a block that must fit the room. Returns its size. */
extern size_t codec_expand_within(Codec codec, Bytes input, uint8 *out, size_t room,
								  const Origin *origin);

/* For data of unknown size: zstd, snappy and deflate only. */
extern Bytes codec_expand_all(Codec codec, Bytes input, Scratch *out, const Origin *origin);

extern Bytes codec_compress_zstd(Bytes input, int level, Scratch *out);

#endif
