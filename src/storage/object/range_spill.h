/* Ranges of an object that wait in a temporary file until they are read. */
#ifndef PAIMON_STORAGE_OBJECT_RANGE_SPILL_H
#define PAIMON_STORAGE_OBJECT_RANGE_SPILL_H

#include "storage/backend/types.h"

typedef struct RangeSpill RangeSpill;

/* The file goes with the current context. */
extern RangeSpill *range_spill_create(void);
extern void range_spill_clear(RangeSpill *spill);

/* Ranges must come in order, and not overlap. */
extern void range_spill_add(RangeSpill *spill, int64 offset, Bytes bytes);

/* Copies the start of the wanted range, if it is here. Returns how many bytes that was. */
extern int64 range_spill_read(const RangeSpill *spill, FileRange wanted, uint8 *out);

#endif
