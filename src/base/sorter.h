/* Sorts byte strings within maintenance_work_mem, and beyond it in temporary files. */
#ifndef PAIMON_BASE_SORTER_H
#define PAIMON_BASE_SORTER_H

#include "base/base.h"

typedef struct Sorter Sorter;

extern Sorter *sorter_create(void);
extern Sorter *sorter_create_within(size_t memory_limit);
extern void sorter_add(Sorter *sorter, Bytes item);
extern void sorter_sort(Sorter *sorter);

/* The item is valid until the next call. At the end the sorter closes itself, and data is NULL. */
extern Bytes sorter_next(Sorter *sorter);

/* For one that is not read to its end. */
extern void sorter_close(Sorter *sorter);

#endif
