/* Bytes that are appended, and then read once in order. All but the last go to a temporary file. */
#ifndef PAIMON_BASE_SPILL_BUFFER_H
#define PAIMON_BASE_SPILL_BUFFER_H

#include "base/base.h"

typedef struct SpillBuffer SpillBuffer;

/* Takes the next bytes of a longer string. They last only for the call. */
typedef void (*BytesConsumer)(void *argument, Bytes bytes);

extern SpillBuffer *spill_buffer_create(void);
extern void spill_buffer_append(SpillBuffer *buffer, Bytes bytes);
extern int64 spill_buffer_size(const SpillBuffer *buffer);

/*
 * Passes all the bytes on, unless consume is NULL, and removes the file. If every append was of
 * whole 8-byte words, so is every piece.
 */
extern void spill_buffer_drain(SpillBuffer *buffer, BytesConsumer consume, void *argument);

#endif
