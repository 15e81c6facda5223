#include "base/spill_buffer.h"

#include "base/spill.h"

#define PIECE_SIZE (INT64CONST(192) * 1024)

struct SpillBuffer
{
	MemoryContext context;
	SpillFile *file; /* NULL until it is needed */
	int64 spilled;
	StringInfoData tail;
};

SpillBuffer *
spill_buffer_create(void)
{
	SpillBuffer *buffer = palloc0(sizeof(SpillBuffer));

	buffer->context = CurrentMemoryContext;
	initStringInfo(&buffer->tail);
	return buffer;
}

void
spill_buffer_append(SpillBuffer *buffer, Bytes bytes)
{
	append_bytes(&buffer->tail, bytes.data, bytes.size);
	if (buffer->tail.len < PIECE_SIZE)
		return;
	if (buffer->file == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(buffer->context);

		buffer->file = spill_create();
		MemoryContextSwitchTo(caller);
	}
	spill_append(buffer->file, bytes_of_buffer(&buffer->tail));
	buffer->spilled += buffer->tail.len;
	resetStringInfo(&buffer->tail);
}

int64
spill_buffer_size(const SpillBuffer *buffer)
{
	return buffer->spilled + buffer->tail.len;
}

void
spill_buffer_drain(SpillBuffer *buffer, BytesConsumer consume, void *argument)
{
	if (buffer->file != NULL)
	{
		void *piece = palloc(PIECE_SIZE);

		for (int64 place = 0; consume != NULL && place < buffer->spilled; place += PIECE_SIZE)
		{
			size_t size = Min(buffer->spilled - place, PIECE_SIZE);

			CHECK_FOR_INTERRUPTS();
			spill_read(buffer->file, place, piece, size);
			consume(argument, bytes_of(piece, size));
		}
		pfree(piece);
		spill_close(buffer->file);
	}
	if (consume != NULL)
		consume(argument, bytes_of_buffer(&buffer->tail));
}
