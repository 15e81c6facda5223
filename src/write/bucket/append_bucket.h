/* Writes a statement's rows to the buckets of an append table, in the order of their arrival. */
#ifndef PAIMON_WRITE_BUCKET_APPEND_BUCKET_H
#define PAIMON_WRITE_BUCKET_APPEND_BUCKET_H

#include "write/bucket/destination.h"

typedef struct AppendWriter AppendWriter;

/* All three run in the state's context. */
extern AppendWriter *append_writer_create(const WriteState *state);
extern void append_bucket_add(AppendWriter *writer, const PartitionTarget *target,
							  const Destination *destination, const Value *fields);

/* Adds the files to the target's change. */
extern void append_bucket_write(AppendWriter *writer, const PartitionTarget *target,
								const Destination *destination);

#endif
