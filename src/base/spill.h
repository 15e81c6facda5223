/* A temporary file for what does not fit in memory. An abort removes it. */
#ifndef PAIMON_BASE_SPILL_H
#define PAIMON_BASE_SPILL_H

#include "base/base.h"

typedef struct SpillFile SpillFile;

extern SpillFile *spill_create(void);

/*
 * This kind belongs to the context instead of the transaction, and is closed with it. It ignores
 * temp_tablespaces.
 */
extern SpillFile *spill_create_in(MemoryContext context);

extern void spill_write(SpillFile *spill, int64 place, Bytes bytes);

/* Returns the place of the bytes, for spill_read(). */
extern int64 spill_append(SpillFile *spill, Bytes bytes);
extern void spill_read(SpillFile *spill, int64 place, void *out, size_t size);
extern void spill_close(SpillFile *spill);

#endif
