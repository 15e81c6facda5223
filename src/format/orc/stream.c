#include "format/orc/stream.h"

#include "base/file_limits.h"

#define PLAIN_PIECE_SIZE (128 * 1024)

void
orc_stream_init(OrcStream *stream, const OrcSource *source)
{
	stream->source = source;
	scratch_init(&stream->expanded);
	orc_stream_start(stream, (FileRange){0});
}

void
orc_stream_start(OrcStream *stream, FileRange range)
{
	static const uint8 nothing[ORC_WINDOW_SLACK];

	stream->range = range;
	stream->window = cursor_over(bytes_of(nothing, 0), stream->source->origin);
	stream->next_chunk = 0;
	stream->last_chunk = -1;
	if (range.size > 0)
		input_expect(stream->source->file, stream, &range, 1);
}

static Bytes
read_stored(OrcStream *stream, int64 size)
{
	int64 offset = stream->range.offset + stream->next_chunk;

	if (size > stream->range.size - stream->next_chunk)
		fail_damaged(stream->source->origin,
					 "the chunk at offset " INT64_FORMAT " is longer than its stream", offset);
	stream->next_chunk += size;
	return input_read(stream->source->file, offset, size, stream->source->stored);
}

static Bytes
read_chunk(OrcStream *stream, Codec *codec)
{
	uint32 header = 0;

	*codec = stream->source->codec;
	if (*codec == CODEC_NONE)
		return read_stored(stream, Min(stream->range.size - stream->next_chunk, PLAIN_PIECE_SIZE));
	memcpy(&header, read_stored(stream, ORC_CHUNK_HEADER_SIZE).data, ORC_CHUNK_HEADER_SIZE);
	if (header & 1)
		*codec = CODEC_NONE;
	return read_stored(stream, header >> 1);
}

/* What is left of the window moves in front of the new chunk, so that a run is in one piece. */
static void
load_chunk(OrcStream *stream)
{
	const OrcSource *source = stream->source;
	uint8 left_over[ORC_PEEK_SIZE];
	size_t size = cursor_remaining(&stream->window);
	Codec codec;
	Bytes chunk;
	size_t room;
	uint8 *window;

	CHECK_FOR_INTERRUPTS();
	Assert(size < ORC_PEEK_SIZE);
	memcpy(left_over, stream->window.next, size);
	stream->last_chunk = stream->next_chunk;
	chunk = read_chunk(stream, &codec);
	room = codec == CODEC_NONE ? chunk.size
							   : Min(codec_expansion_bound(codec, chunk), source->chunk_limit);
	window = scratch_reserve(&stream->expanded, size + room + ORC_WINDOW_SLACK);
	memcpy(window, left_over, size);
	stream->last_chunk_start = window + size;
	size += codec_expand_within(codec, chunk, window + size, room, source->origin);
	memset(window + size, 0, ORC_WINDOW_SLACK);
	stream->window = cursor_over(bytes_of(window, size), source->origin);
}

void
orc_stream_refill(OrcStream *stream)
{
	while (cursor_remaining(&stream->window) < ORC_PEEK_SIZE &&
		   stream->next_chunk < stream->range.size)
		load_chunk(stream);
}

/* The buffer grows only as bytes arrive, whatever size the file claims. */
static void
gather(OrcStream *stream, uint64 size, StringInfo buffer)
{
	while (size > 0 && cursor_remaining(orc_stream_peek(stream)) > 0)
	{
		Bytes piece = cursor_take(&stream->window, Min(size, cursor_remaining(&stream->window)));

		append_bytes(buffer, piece.data, piece.size);
		size -= piece.size;
	}
}

Bytes
orc_stream_take(OrcStream *stream, uint64 size, StringInfo buffer)
{
	Cursor gathered;

	if (size <= cursor_remaining(orc_stream_peek(stream)))
		return cursor_take(&stream->window, size);
	limit_values_size(size, stream->source->origin);
	resetStringInfo(buffer);
	gather(stream, size, buffer);
	gathered = cursor_over(bytes_of_buffer(buffer), stream->source->origin);
	return cursor_take(&gathered, size);
}

void
orc_stream_seek(OrcStream *stream, Cursor *positions)
{
	uint64 chunk = cursor_varint(positions);
	uint64 within = stream->source->codec != CODEC_NONE ? cursor_varint(positions) : 0;

	if (chunk > (uint64) stream->range.size)
		fail_damaged(stream->source->origin, "its row index points outside a stream");
	if ((int64) chunk == stream->last_chunk)
		stream->window.next = stream->last_chunk_start;
	else
	{
		orc_stream_start(stream, stream->range);
		stream->next_chunk = (int64) chunk;
		orc_stream_refill(stream);
	}
	cursor_take(&stream->window, within);
}

static Bytes
read_whole(const OrcSource *source, FileRange range, size_t limit, const char *what)
{
	OrcStream stream;
	StringInfoData whole;

	limit_size(range.size, limit, what, source->origin);
	initStringInfo(&whole);
	orc_stream_init(&stream, source);
	orc_stream_start(&stream, range);
	gather(&stream, limit, &whole);
	limit_size(whole.len + cursor_remaining(orc_stream_peek(&stream)), limit, what, source->origin);
	if (stream.expanded.data != NULL)
		pfree(stream.expanded.data);
	return bytes_of_buffer(&whole);
}

Bytes
orc_read_metadata(const OrcSource *source, FileRange range)
{
	return read_whole(source, range, MAX_FOOTER_SIZE, "a footer or index");
}

Bytes
orc_read_dictionary(const OrcSource *source, FileRange range)
{
	return read_whole(source, range, MAX_PIECE_SIZE, "a dictionary");
}
