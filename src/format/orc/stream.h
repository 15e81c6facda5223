/* One of an ORC file's streams of bytes, expanded a chunk at a time. */
#ifndef PAIMON_FORMAT_ORC_STREAM_H
#define PAIMON_FORMAT_ORC_STREAM_H

#include "format/codec.h"
#include "storage/storage.h"

#define ORC_CHUNK_HEADER_SIZE 3

/* The most that can be looked at in one piece: more than any run of integers takes. */
#define ORC_PEEK_SIZE 4608

/* What may be loaded past the end of a window. */
#define ORC_WINDOW_SLACK 16

typedef struct OrcSource
{
	InputFile *file;
	const Origin *origin;
	Codec codec;
	size_t chunk_limit; /* once expanded */
	Scratch *stored;	/* for any stream's chunk, until it is expanded */
} OrcSource;

/* The window is the expanded bytes that have not been read yet. */
typedef struct OrcStream
{
	const OrcSource *source;
	FileRange range;
	Cursor window;
	int64 next_chunk; /* within the range, as is last_chunk */
	int64 last_chunk; /* or -1 */
	const uint8 *last_chunk_start;
	Scratch expanded;
} OrcStream;

extern void orc_stream_init(OrcStream *stream, const OrcSource *source);
extern void orc_stream_start(OrcStream *stream, FileRange range);
extern void orc_stream_refill(OrcStream *stream);

/* The window then has ORC_PEEK_SIZE bytes or more, or all that the stream has left. */
static inline Cursor *
orc_stream_peek(OrcStream *stream)
{
	if (unlikely(cursor_remaining(&stream->window) < ORC_PEEK_SIZE))
		orc_stream_refill(stream);
	return &stream->window;
}

/* Bytes that span chunks are gathered in the buffer. They are valid until the next call. */
extern Bytes orc_stream_take(OrcStream *stream, uint64 size, StringInfo buffer);

/* Takes the stream's numbers from the positions of a row index entry. */
extern void orc_stream_seek(OrcStream *stream, Cursor *positions);

/* Each returns a whole stream, in the current context. */
extern Bytes orc_read_metadata(const OrcSource *source, FileRange range);
extern Bytes orc_read_dictionary(const OrcSource *source, FileRange range);

#endif
