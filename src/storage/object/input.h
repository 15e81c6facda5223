/* Reads ranges of one object with few requests, and ahead of the readers that give hints. */
#ifndef PAIMON_STORAGE_OBJECT_INPUT_H
#define PAIMON_STORAGE_OBJECT_INPUT_H

#include "storage/object/store.h"

/* These are FileMethods. */
extern InputFile *object_open(Store *store, const Origin *origin, int64 likely_size,
							  const FileRange *part);
extern void object_read(InputFile *file, FileRange range, uint8 *out);
extern bool object_reads_ahead(const InputFile *file);
extern void object_expect(InputFile *file, const void *reader, const FileRange *ranges, int count);
extern void object_fetch_expected(InputFile *file);

/* Each starts the first request of an object_open(): without a part, and with one. */
extern void object_prefetch_tail(ObjectStore *store, const Origin *origin, int64 likely_size);
extern void object_prefetch_part(ObjectStore *store, const Origin *origin, FileRange part);

#endif
