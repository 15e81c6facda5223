/*
 * Holds many sequences of rows within one limit on memory. What exceeds it goes to a temporary
 * file.
 */
#ifndef PAIMON_WRITE_SORT_SPOOL_H
#define PAIMON_WRITE_SORT_SPOOL_H

#include "table/schema/schema.h"
#include "vector/batch.h"

typedef struct Spool Spool;
typedef struct SpoolRun SpoolRun;
typedef ArrayOf(SpoolRun *) SpoolRunArray;

/* The spool and its runs live in the current context. */
extern Spool *spool_create(FieldArray columns, size_t memory_limit);
extern void spool_close(Spool *spool);

extern SpoolRun *spool_start_run(Spool *spool);

/* Copies a value for each column. */
extern void spool_append(SpoolRun *run, const Value *row);
extern void spool_append_batch(SpoolRun *run, Batch *batch);

/* The reader lives in the current context. Other runs may grow while it reads. */
extern BatchSource *spool_read(SpoolRun *run);

/* Empties the run and gives its memory back. */
extern void spool_clear(SpoolRun *run);

#endif
