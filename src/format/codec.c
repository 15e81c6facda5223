#include "format/codec.h"

#include <libdeflate.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/file_limits.h"
#include "format/lzo.h"

/* No block expands to more than so many times its size. Only zstd can beat deflate. */
#define MAX_DEFLATE_RATIO 1032
#define MAX_ZSTD_RATIO 32768

#define USUAL_RATIO 8
#define COMPRESSION_STEP ((size_t) 6 * 1024 * 1024) /* at level 1 */
#define GROWTH_FACTOR 4

/* What the functions below return in place of an expanded size. */
#define MALFORMED (-1)
#define NEEDS_ROOM (-2)

/*
 * Making a zstd context costs more than a small page does, so each process keeps one of each kind.
 */
static ZSTD_DCtx *
zstd_expander(void)
{
	static ZSTD_DCtx *context;

	if (context == NULL)
		context = require_memory(ZSTD_createDCtx());
	return context;
}

static ZSTD_CCtx *
zstd_compressor(void)
{
	static ZSTD_CCtx *context;

	if (context == NULL)
		context = require_memory(ZSTD_createCCtx());
	return context;
}

static struct libdeflate_decompressor *
deflate_expander(void)
{
	static struct libdeflate_decompressor *context;

	if (context == NULL)
		context = require_memory(libdeflate_alloc_decompressor());
	return context;
}

static int64
expand_deflate(Codec codec, Bytes input, uint8 *out, size_t room)
{
	size_t done = 0;

	/* A gzip stream may be several members in a row. */
	do
	{
		size_t taken;
		size_t given;
		enum libdeflate_result result = (codec == CODEC_GZIP ? libdeflate_gzip_decompress_ex
															 : libdeflate_deflate_decompress_ex)(
			deflate_expander(), input.data, input.size, out + done, room - done, &taken, &given);

		if (result != LIBDEFLATE_SUCCESS)
			return result == LIBDEFLATE_INSUFFICIENT_SPACE ? NEEDS_ROOM : MALFORMED;
		input = bytes_of(input.data + taken, input.size - taken);
		done += given;
	} while (codec == CODEC_GZIP && input.size > 0);
	return (int64) done;
}

static int
expand_lz4_block(Bytes input, uint8 *out, size_t room)
{
	int size =
		LZ4_decompress_safe((const char *) input.data, (char *) out, (int) input.size, (int) room);

	return Max(size, MALFORMED);
}

/* If the input has ended, the result is a size that no check lets through. */
static size_t
take_hadoop_size(Cursor *input)
{
	return cursor_remaining(input) >= sizeof(uint32) ? cursor_be32(input) : PG_UINT32_MAX;
}

static int64
expand_lz4_hadoop(Cursor input, uint8 *out, size_t room)
{
	size_t done = 0;

	while (cursor_remaining(&input) > 0)
	{
		size_t block_end = done + take_hadoop_size(&input);

		if (block_end > room)
			return MALFORMED;
		while (done < block_end)
		{
			size_t size = take_hadoop_size(&input);
			int got =
				size <= cursor_remaining(&input)
					? expand_lz4_block(cursor_take(&input, size), out + done, block_end - done)
					: MALFORMED;

			if (got < 0)
				return MALFORMED;
			done += got;
		}
	}
	return (int64) done;
}

/* Returns the expanded size, MALFORMED or NEEDS_ROOM. */
static int64
expand_into(Codec codec, Bytes input, uint8 *out, size_t room, const Origin *origin)
{
	size_t size = room;
	int64 framed;

	switch (codec)
	{
		case CODEC_ZSTD:
			size = ZSTD_decompressDCtx(zstd_expander(), out, room, input.data, input.size);
			if (!ZSTD_isError(size))
				return (int64) size;
			return ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall ? NEEDS_ROOM : MALFORMED;
		case CODEC_SNAPPY:
			if (snappy_uncompress((const char *) input.data, input.size, (char *) out, &size) !=
				SNAPPY_OK)
				return MALFORMED;
			return (int64) size;
		case CODEC_GZIP:
		case CODEC_DEFLATE:
			return expand_deflate(codec, input, out, room);
		case CODEC_LZO:
			return lzo_expand(cursor_over(input, origin), out, room);
		case CODEC_LZ4:
			return expand_lz4_block(input, out, room);
		case CODEC_LZ4_HADOOP:
			/* Old Parquet writers for C++ gave this name to a bare block. */
			framed = expand_lz4_hadoop(cursor_over(input, origin), out, room);
			return framed >= 0 ? framed : expand_lz4_block(input, out, room);
		case CODEC_NONE:
			break;
	}
	if (input.size > room)
		return MALFORMED;
	memcpy(out, input.data, input.size);
	return (int64) input.size;
}

/* The expanded size that a block's header claims. If it has none, the result is huge. */
static size_t
claimed_size(Codec codec, Bytes input)
{
	size_t size;

	if (codec == CODEC_ZSTD && ZSTD_findFrameCompressedSize(input.data, input.size) == input.size)
		return ZSTD_getFrameContentSize(input.data, input.size);
	if (codec == CODEC_SNAPPY &&
		snappy_uncompressed_length((const char *) input.data, input.size, &size) == SNAPPY_OK)
		return size;
	return SIZE_MAX;
}

size_t
codec_expansion_bound(Codec codec, Bytes input)
{
	size_t claimed = claimed_size(codec, input);

	return Min(claimed, input.size * (codec == CODEC_ZSTD ? MAX_ZSTD_RATIO : MAX_DEFLATE_RATIO));
}

size_t
codec_expand_within(Codec codec, Bytes input, uint8 *out, size_t room, const Origin *origin)
{
	int64 size = expand_into(codec, input, out, room, origin);

	if (size < 0)
		fail_damaged(origin, "a compressed block cannot be expanded");
	return size;
}

/*
 * A damaged block can claim any size. So an unlikely size gets its memory in steps, and each only
 * once the block has filled the one before.
 */
static int64
expand_growing(Codec codec, Bytes input, size_t expected, size_t most, Scratch *out,
			   const Origin *origin)
{
	size_t room = Max(Min(expected, input.size * MAX_DEFLATE_RATIO), out->capacity);

	/* zstd asks for more room for some malformed blocks, however much it has. */
	size_t possible = input.size * MAX_ZSTD_RATIO;

	for (room = Min(room, most);; room = Min((room + 1) * GROWTH_FACTOR, most))
	{
		int64 size = expand_into(codec, input, scratch_reserve(out, room), room, origin);

		if (size != NEEDS_ROOM || room == most)
			return size;
		if (room >= possible)
			return MALFORMED;
		CHECK_FOR_INTERRUPTS();
	}
}

Bytes
codec_expand(Codec codec, Bytes input, size_t size, Scratch *out, const Origin *origin)
{
	if ((codec == CODEC_NONE || size == 0) && input.size == size)
		return input;
	if (codec == CODEC_NONE ||
		expand_growing(codec, input, size, size, out, origin) != (int64) size)
		fail_damaged(origin, "a compressed block does not expand to the %zu bytes that it claims",
					 size);
	return bytes_of(out->data, size);
}

Bytes
codec_expand_all(Codec codec, Bytes input, Scratch *out, const Origin *origin)
{
	size_t claimed;
	int64 size;

	if (codec == CODEC_NONE)
		return input;
	claimed = claimed_size(codec, input);
	if (claimed <= PG_INT64_MAX)
		limit_size(claimed, MAX_PIECE_SIZE, "a block", origin);
	size =
		expand_growing(codec, input, claimed <= MAX_PIECE_SIZE ? claimed : input.size * USUAL_RATIO,
					   Min(claimed, MAX_PIECE_SIZE), out, origin);
	if (size == NEEDS_ROOM && claimed > MAX_PIECE_SIZE)
		limit_size(claimed, MAX_PIECE_SIZE, "a block", origin);
	if (size < 0)
		fail_damaged(origin, "a compressed block cannot be expanded");
	return bytes_of(out->data, size);
}

static void
require_compressed(size_t result)
{
	if (ZSTD_isError(result))
		elog(ERROR, "could not compress data: %s", ZSTD_getErrorName(result));
}

/* Compresses in steps, so that a query can be cancelled in between. A usual page takes one. */
Bytes
codec_compress_zstd(Bytes input, int level, Scratch *out)
{
	ZSTD_CCtx *context = zstd_compressor();
	size_t step = COMPRESSION_STEP / Max(Min(level, ZSTD_maxCLevel()), 1);
	size_t room = ZSTD_compressBound(input.size);
	ZSTD_outBuffer target = {scratch_reserve(out, room), room};
	ZSTD_inBuffer source = {input.data};

	require_compressed(ZSTD_CCtx_reset(context, ZSTD_reset_session_only));
	require_compressed(ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level));
	require_compressed(ZSTD_CCtx_setPledgedSrcSize(context, input.size));
	for (size_t unflushed = 1; source.pos < input.size || unflushed > 0;)
	{
		CHECK_FOR_INTERRUPTS();
		source.size = Min(source.pos + step, input.size);
		unflushed = ZSTD_compressStream2(context, &target, &source,
										 source.size < input.size ? ZSTD_e_continue : ZSTD_e_end);
		require_compressed(unflushed);
	}
	return bytes_of(out->data, target.pos);
}
