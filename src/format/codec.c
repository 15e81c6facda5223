#include "format/codec.h"

#include <lz4.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>

#include "format/lzo.h"

#define EXPANSION_STEP 65536
#define MAX_DEFLATE_RATIO 1032 /* LZ4 and LZO reach less */
#define MAX_EXPANDED_SIZE ((size_t) 512 * 1024 * 1024)

/* Making a zstd context costs more than a small page does, so each process keeps one of each kind.
 */
static ZSTD_DCtx *
zstd_expander(void)
{
	static ZSTD_DCtx *context;

	if (context == NULL)
		context = require_memory(ZSTD_createDCtx());
	ZSTD_DCtx_reset(context, ZSTD_reset_session_only);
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

static void *
zlib_allocate(void *unused, unsigned count, unsigned size)
{
	return palloc_extended((size_t) count * size, MCXT_ALLOC_NO_OOM);
}

static void
zlib_free(void *unused, void *memory)
{
	pfree(memory);
}

static void
start_inflating(z_stream *stream, Codec codec, Bytes input)
{
	*stream = (z_stream){.next_in = unconstify(uint8 *, input.data),
						 .avail_in = input.size,
						 .zalloc = zlib_allocate,
						 .zfree = zlib_free};
	if (inflateInit2(stream, codec == CODEC_GZIP ? MAX_WBITS + 16 : -MAX_WBITS) != Z_OK)
		require_memory(NULL);
}

static int64
expand_zlib(Codec codec, Bytes input, uint8 *out, size_t room)
{
	z_stream stream;
	int status;

	start_inflating(&stream, codec, input);
	stream.next_out = out;
	stream.avail_out = room;

	/* A gzip stream may be several members in a row. */
	do
		status = inflate(&stream, Z_FINISH);
	while (status == Z_STREAM_END && stream.avail_in > 0 && inflateReset(&stream) == Z_OK);
	inflateEnd(&stream);
	return status == Z_STREAM_END ? (int64) (room - stream.avail_out) : -1;
}

static int
expand_lz4_block(Bytes input, uint8 *out, size_t room)
{
	return LZ4_decompress_safe((const char *) input.data, (char *) out, (int) input.size,
							   (int) room);
}

/* Too large for anything if the input has ended. */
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
			return -1;
		while (done < block_end)
		{
			size_t size = take_hadoop_size(&input);
			int got =
				size <= cursor_remaining(&input)
					? expand_lz4_block(cursor_take(&input, size), out + done, block_end - done)
					: -1;

			if (got < 0)
				return -1;
			done += got;
		}
	}
	return (int64) done;
}

/* Returns the expanded size, or a negative number. */
static int64
expand_into(Codec codec, Bytes input, uint8 *out, size_t room, const Origin *origin)
{
	size_t size = room;
	int64 framed;

	switch (codec)
	{
		case CODEC_ZSTD:
			size = ZSTD_decompressDCtx(zstd_expander(), out, room, input.data, input.size);
			return ZSTD_isError(size) ? -1 : (int64) size;
		case CODEC_SNAPPY:
			if (snappy_uncompress((const char *) input.data, input.size, (char *) out, &size) !=
				SNAPPY_OK)
				return -1;
			return (int64) size;
		case CODEC_GZIP:
		case CODEC_DEFLATE:
			return expand_zlib(codec, input, out, room);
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
		return -1;
	memcpy(out, input.data, input.size);
	return (int64) input.size;
}

size_t
codec_expansion_bound(Codec codec, Bytes input)
{
	size_t size;

	/* An unknown or invalid size is a huge one. */
	if (codec == CODEC_ZSTD)
		return ZSTD_findFrameCompressedSize(input.data, input.size) == input.size
				   ? ZSTD_getFrameContentSize(input.data, input.size)
				   : SIZE_MAX;
	if (codec == CODEC_SNAPPY &&
		snappy_uncompressed_length((const char *) input.data, input.size, &size) == SNAPPY_OK)
		return size;
	return input.size * MAX_DEFLATE_RATIO;
}

size_t
codec_expand_within(Codec codec, Bytes input, uint8 *out, size_t room, const Origin *origin)
{
	int64 size = expand_into(codec, input, out, room, origin);

	if (size < 0)
		fail_damaged(origin, "a compressed block cannot be expanded");
	return size;
}

static void
check_expanded_size(size_t size, const Origin *origin)
{
	if (size > MAX_EXPANDED_SIZE)
		fail_unsupported_file(origin, "a compressed block that expands to more than 512 MB");
}

Bytes
codec_expand(Codec codec, Bytes input, size_t size, Scratch *out, const Origin *origin)
{
	if ((codec == CODEC_NONE || size == 0) && input.size == size)
		return input;
	check_expanded_size(size, origin);
	if (codec == CODEC_NONE ||
		expand_into(codec, input, scratch_reserve(out, size), size, origin) != (int64) size)
		fail_damaged(origin, "a compressed block does not expand to the %zu bytes that it claims",
					 size);
	return bytes_of(out->data, size);
}

/* Makes room for another step of output, and returns how much there is. */
static size_t
provide_room(StringInfo out, const Origin *origin)
{
	CHECK_FOR_INTERRUPTS();
	check_expanded_size(out->len, origin);
	enlargeStringInfo(out, EXPANSION_STEP);
	return out->maxlen - out->len - 1;
}

static bool
stream_zstd(Bytes input, StringInfo out, const Origin *origin)
{
	ZSTD_DCtx *context = zstd_expander();
	ZSTD_inBuffer in = {input.data, input.size, 0};

	for (;;)
	{
		size_t room = provide_room(out, origin);
		ZSTD_outBuffer step = {out->data + out->len, room, 0};
		size_t status = ZSTD_decompressStream(context, &step, &in);

		out->len += (int) step.pos;
		if (ZSTD_isError(status) || (in.pos == in.size && (status == 0 || step.pos < room)))
			return status == 0;
	}
}

static bool
stream_deflate(Bytes input, StringInfo out, const Origin *origin)
{
	z_stream stream;
	int status;

	start_inflating(&stream, CODEC_DEFLATE, input);
	do
	{
		stream.avail_out = provide_room(out, origin);
		stream.next_out = (uint8 *) out->data + out->len;
		status = inflate(&stream, Z_NO_FLUSH);
		out->len = (int) stream.total_out;
	} while (status == Z_OK);
	inflateEnd(&stream);
	return status == Z_STREAM_END;
}

static bool
stream_snappy(Bytes input, StringInfo out, const Origin *origin)
{
	size_t size;

	if (snappy_uncompressed_length((const char *) input.data, input.size, &size) != SNAPPY_OK)
		return false;
	check_expanded_size(size, origin);
	enlargeStringInfo(out, (int) size);
	out->len = (int) size;
	return expand_into(CODEC_SNAPPY, input, (uint8 *) out->data, size, origin) == (int64) size;
}

Bytes
codec_expand_all(Codec codec, Bytes input, StringInfo out, const Origin *origin)
{
	bool expanded;

	if (codec == CODEC_NONE)
		return input;
	resetStringInfo(out);
	if (codec == CODEC_ZSTD)
		expanded = stream_zstd(input, out, origin);
	else if (codec == CODEC_SNAPPY)
		expanded = stream_snappy(input, out, origin);
	else
		expanded = stream_deflate(input, out, origin);
	if (!expanded)
		fail_damaged(origin, "a compressed block cannot be expanded");
	return bytes_of_buffer(out);
}

Bytes
codec_compress_zstd(Bytes input, int level, Scratch *out)
{
	size_t room = ZSTD_compressBound(input.size);
	size_t size = ZSTD_compressCCtx(zstd_compressor(), scratch_reserve(out, room), room, input.data,
									input.size, level);

	if (ZSTD_isError(size))
		elog(ERROR, "could not compress data: %s", ZSTD_getErrorName(size));
	return bytes_of(out->data, size);
}

uint32
checksum_crc32(Bytes bytes)
{
	return crc32_z(0, bytes.data, bytes.size);
}

uint32
checksum_crc32_extend(uint32 checksum, Bytes more)
{
	return more.size > 0 ? crc32_z(checksum, more.data, more.size) : checksum;
}
