/*
 * Keeps the key hashes that a transaction has given a dynamic bucket, until COMMIT writes them to
 * hash index files. It only grows. All but its end lies in a temporary file.
 */
#ifndef PAIMON_TABLE_HASH_HASH_LOG_H
#define PAIMON_TABLE_HASH_HASH_LOG_H

#include "base/array.h"

#define MAX_RUN_HASHES 16384

/* Some hashes of one bucket. No two runs of a log have the same place. */
typedef struct HashRun
{
	int32 bucket;
	int32 count;
	int64 place;
} HashRun;

typedef ArrayOf(HashRun) HashRunArray;

typedef struct HashLog HashLog;

/* It lives, and grows, in the context that is current now. */
extern HashLog *hash_log_create(void);

/* Takes from 1 to MAX_RUN_HASHES hashes. */
extern HashRun hash_log_append(HashLog *log, int bucket, const uint32 *hashes, int count);

/* The result is valid until the next call of either function. */
extern const uint32 *hash_log_read(HashLog *log, HashRun run);

#endif
