/* Ranges of a remote object that wait in a temporary file until they are read. */
#ifndef PAIMON_STORAGE_OBJECT_RANGE_SPILL_H
#define PAIMON_STORAGE_OBJECT_RANGE_SPILL_H

#include "storage/storage.h"

typedef struct Parking Parking;

/* The file goes with the current context. */
extern Parking *parking_create(void);
extern void parking_clear(Parking *parking);

/* Ranges must come in order, and not overlap. */
extern void parking_add(Parking *parking, int64 offset, Bytes bytes);

/* Copies the start of the wanted range, if it is here. Returns how many bytes that was. */
extern int64 parking_read(const Parking *parking, FileRange wanted, uint8 *out);

#endif
