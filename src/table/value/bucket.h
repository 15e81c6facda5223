/*
 * Which bucket a row belongs to in a table with a fixed bucket count, and the hash that stands for
 * its key in one with dynamic buckets. We must agree with Java on every row, or a key would be in
 * two buckets and never be merged.
 */
#ifndef PAIMON_TABLE_VALUE_BUCKET_H
#define PAIMON_TABLE_VALUE_BUCKET_H

#include "table/options/operation.h"
#include "table/schema/schema.h"
#include "vector/value.h"

typedef enum BucketHash
{
	BUCKET_BY_MURMUR,	/* Java's DefaultBucketFunction */
	BUCKET_BY_MODULO,	/* ModBucketFunction */
	BUCKET_BY_HIVE_HASH /* HiveBucketFunction */
} BucketHash;

typedef struct BucketFunction
{
	BucketHash hash;
	FieldArray keys;
	StringInfoData row;

	/* For the fast path: the bits that each key has in its slot of a binary row. Or NULL. */
	uint64 *slot_masks;
} BucketFunction;

/* The columns of "bucket-key", or else the primary key without the partition columns. */
extern FieldArray bucket_keys(const TableSchema *schema);

/* Returns NULL if the table has no bucket key, or a function or key type that we do not know. */
extern BucketFunction *bucket_function_find(const TableSchema *schema);

/* The same, but raises bucket_function_refusal() instead of returning NULL. */
extern BucketFunction *bucket_function_require(const TableSchema *schema);
extern const Refusal *bucket_function_refusal(const TableSchema *schema);

/*
 * Do new rows get their bucket by the function? Not in an old append table with one bucket and no
 * key.
 */
extern bool routes_by_hash(const TableSchema *schema);

/* Takes a value for each key. The result does not depend on the number of buckets. */
extern int64 bucket_hash(BucketFunction *function, const Value *keys);

/* The same, for the hash index of dynamic buckets. */
extern uint32 key_hash(BucketFunction *function, const Value *keys);

static inline int
bucket_of_hash(int64 hash, int bucket_count)
{
	int remainder = (int) (hash % bucket_count);

	return remainder < 0 ? remainder + bucket_count : remainder;
}

#endif
