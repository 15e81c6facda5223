/* Which bucket a row belongs to. */
#ifndef PAIMON_TABLE_VALUE_BUCKET_H
#define PAIMON_TABLE_VALUE_BUCKET_H

#include "table/options/operation.h"
#include "table/schema/schema.h"
#include "vector/value.h"

typedef enum BucketHash
{
	BUCKET_BY_MURMUR,
	BUCKET_BY_MODULO,
	BUCKET_BY_HIVE_HASH
} BucketHash;

typedef struct BucketFunction
{
	BucketHash hash;
	FieldArray keys;
	StringInfoData row;

	/* If each key is a number that lies in its slot of a binary row: the bits that it has there. */
	uint64 *slot_masks;
} BucketFunction;

/* The option's columns, or else the primary key without the partition columns. */
extern FieldArray bucket_keys(const TableSchema *schema);

/* Returns NULL if the table has no bucket key, or a function or key type that we do not know. */
extern BucketFunction *bucket_function_find(const TableSchema *schema);

/* The same, but fails, with the second one's refusal. */
extern BucketFunction *bucket_function_require(const TableSchema *schema);
extern const Refusal *bucket_function_refusal(const TableSchema *schema);

/* Do new rows get their bucket by the function? Old tables have one fixed bucket and no key. */
extern bool routes_by_hash(const TableSchema *schema);

/* Takes a value for each key. The result does not depend on the number of buckets. */
extern int64 bucket_hash(BucketFunction *function, const Value *keys);

static inline int
bucket_of_hash(int64 hash, int bucket_count)
{
	int remainder = (int) (hash % bucket_count);

	return remainder < 0 ? remainder + bucket_count : remainder;
}

#endif
