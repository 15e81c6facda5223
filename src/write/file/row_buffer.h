/* Gathers rows into one batch. */
#ifndef PAIMON_WRITE_FILE_ROW_BUFFER_H
#define PAIMON_WRITE_FILE_ROW_BUFFER_H

#include "table/schema/schema.h"
#include "vector/batch.h"

typedef struct RowBuffer RowBuffer;

/* The buffer lives in the current context. */
extern RowBuffer *row_buffer_create(FieldArray columns);

/*
 * Takes a value for each column. If it returns true, take the batch while the row is still valid.
 */
extern bool row_buffer_add(RowBuffer *buffer, const Value *row);

/* Empties the buffer. The batch, which may have no rows, is valid until the next is added. */
extern Batch *row_buffer_take(RowBuffer *buffer);

#endif
