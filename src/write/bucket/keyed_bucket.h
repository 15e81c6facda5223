/*
 * Writes a statement's records to the buckets of a primary-key table: sorted, merged to one for
 * each key, numbered, and at level 0. With changelog-producer "input" it also logs them as they
 * came.
 */
#ifndef PAIMON_WRITE_BUCKET_KEYED_BUCKET_H
#define PAIMON_WRITE_BUCKET_KEYED_BUCKET_H

#include "write/bucket/destination.h"

typedef struct KeyedWriter KeyedWriter;

/* All three run in the state's context. */
extern KeyedWriter *keyed_writer_create(const WriteState *state);
extern void keyed_bucket_add(KeyedWriter *writer, const Destination *destination,
							 const Value *fields, RowKind kind);

/* Adds the files to the target's change, and what they take for granted to its premise. */
extern void keyed_bucket_write(KeyedWriter *writer, const PartitionTarget *target,
							   const Destination *destination);

#endif
