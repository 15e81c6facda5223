#include "table/value/bucket.h"

#include "table/schema/options.h"
#include "table/value/binary_row.h"

#define MURMUR_SEED 42
#define NULL_BITS_IN_FIRST_WORD 56

#define CANONICAL_FLOAT_NAN 0x7FC00000
#define CANONICAL_DOUBLE_NAN UINT64CONST(0x7FF8000000000000)

static bool
can_hash(const BucketFunction *function, const DataType *type)
{
	if (function->hash == BUCKET_BY_MODULO)
		return function->keys.count == 1 && (type->kind == TYPE_INT || type->kind == TYPE_BIGINT);
	return type_is_scalar(type) &&
		   !(function->hash == BUCKET_BY_HIVE_HASH && type_is_timestamp(type));
}

/* Returns NULL unless the keys' binary row is one word of header and their slots. */
static uint64 *
find_slot_masks(FieldArray keys)
{
	uint64 *masks = palloc(keys.count * sizeof(uint64));

	for (int i = 0; i < keys.count; i++)
	{
		TypeKind kind = keys.items[i]->type.kind;

		if (kind != TYPE_INT && kind != TYPE_DATE && kind != TYPE_BIGINT)
			return NULL;
		masks[i] = kind == TYPE_BIGINT ? PG_UINT64_MAX : PG_UINT32_MAX;
	}
	return keys.count <= NULL_BITS_IN_FIRST_WORD ? masks : NULL;
}

FieldArray
bucket_keys(const TableSchema *schema)
{
	FieldArray keys = option_fields(schema, OPTION_BUCKET_KEY);

	return keys.count > 0 ? keys : schema->sort_keys;
}

BucketFunction *
bucket_function_find(const TableSchema *schema)
{
	BucketFunction *function = palloc(sizeof(BucketFunction));
	const char *name = option_string(schema, OPTION_BUCKET_FUNCTION_TYPE);
	bool is_dynamic = schema->bucket_mode == BUCKETS_DYNAMIC;

	/* A hash index is always of the default function, and the whole key. */
	if (is_dynamic || pg_strcasecmp(name, "default") == 0)
		function->hash = BUCKET_BY_MURMUR;
	else if (pg_strcasecmp(name, "mod") == 0)
		function->hash = BUCKET_BY_MODULO;
	else if (pg_strcasecmp(name, "hive") == 0)
		function->hash = BUCKET_BY_HIVE_HASH;
	else
		return NULL;

	function->keys = is_dynamic ? schema->sort_keys : bucket_keys(schema);
	array_each(key, function->keys)
		if (!can_hash(function, &key->type))
			return NULL;
	initStringInfo(&function->row);
	function->slot_masks = find_slot_masks(function->keys);
	return function->keys.count > 0 ? function : NULL;
}

bool
routes_by_hash(const TableSchema *schema)
{
	return schema->bucket_mode == BUCKETS_FIXED &&
		   (schema->bucket_count > 1 || schema_has_primary_key(schema) ||
			option_is_set(schema, OPTION_BUCKET_KEY));
}

const Refusal *
bucket_function_refusal(const TableSchema *schema)
{
	if (bucket_function_find(schema) != NULL)
		return NULL;
	return refusal_of_feature("write", schema->origin->table,
							  psprintf("the bucket function \"%s\" with this table's bucket key",
									   option_string(schema, OPTION_BUCKET_FUNCTION_TYPE)));
}

BucketFunction *
bucket_function_require(const TableSchema *schema)
{
	refuse(bucket_function_refusal(schema));
	return bucket_function_find(schema);
}

/* MurmurHash3, x86_32, takes a 64-bit word in two steps. */
static inline uint32
murmur_mix(uint32 hash, uint64 word)
{
	hash ^= pg_rotate_left32((uint32) word * 0xCC9E2D51, 15) * 0x1B873593;
	hash = pg_rotate_left32(hash, 13) * 5 + 0xE6546B64;
	hash ^= pg_rotate_left32((uint32) (word >> 32) * 0xCC9E2D51, 15) * 0x1B873593;
	return pg_rotate_left32(hash, 13) * 5 + 0xE6546B64;
}

static inline uint32
murmur_finish(uint32 hash, size_t size)
{
	hash ^= size;
	hash = (hash ^ hash >> 16) * 0x85EBCA6B;
	hash = (hash ^ hash >> 13) * 0xC2B2AE35;
	return hash ^ hash >> 16;
}

static uint32
hash_encoded_row(BucketFunction *function, const Value *keys)
{
	uint32 hash = MURMUR_SEED;

	binary_row_encode(&function->row, function->keys, keys);
	for (int at = BINARY_ROW_PREFIX_SIZE; at < function->row.len; at += sizeof(uint64))
		hash = murmur_mix(hash, load_le64((const uint8 *) function->row.data + at));
	return murmur_finish(hash, function->row.len - BINARY_ROW_PREFIX_SIZE);
}

/* The usual keys need no encoding: without NULLs, their row's header is zero. */
static inline uint32
hash_as_binary_row(BucketFunction *function, const Value *keys)
{
	uint32 hash = murmur_mix(MURMUR_SEED, 0);

	for (int i = 0; i < function->keys.count; i++)
	{
		if (function->slot_masks == NULL || keys[i].is_null)
			return hash_encoded_row(function, keys);
		hash = murmur_mix(hash, keys[i].integer & function->slot_masks[i]);
	}
	return murmur_finish(hash, (1 + function->keys.count) * sizeof(uint64));
}

static uint32
fold_halves(uint64 word)
{
	return (uint32) (word ^ word >> 32);
}

/* BigDecimal.hashCode() of the number without its trailing zeros. */
static uint32
hive_decimal_hash(int128 unscaled, int scale)
{
	uint128 magnitude = unscaled < 0 ? -(uint128) unscaled : (uint128) unscaled;
	uint32 hash = 0;

	for (; scale > 0 && magnitude % 10 == 0; scale--)
		magnitude /= 10;
	for (int shift = 96; shift >= 0; shift -= 32)
		hash = 31 * hash + (uint32) (magnitude >> shift);
	return 31 * (unscaled < 0 ? -hash : hash) + scale;
}

static uint32
hive_hash(const DataType *type, const Value *value)
{
	uint32 hash = 0;
	float single;

	if (value->is_null || (type->layout == LAYOUT_REAL && value->real == 0))
		return 0;
	if (type->layout == LAYOUT_BYTES)
	{
		for (size_t i = 0; i < value->bytes.size; i++)
			hash = 31 * hash + (int8) value->bytes.data[i];
		return hash;
	}
	switch (type->kind)
	{
		case TYPE_BIGINT:
			return fold_halves(value->integer);
		case TYPE_DOUBLE:
			return fold_halves(isnan(value->real) ? CANONICAL_DOUBLE_NAN : (uint64) value->integer);
		case TYPE_FLOAT:
			single = (float) value->real;
			return isnan(single) ? CANONICAL_FLOAT_NAN : load_le32((const uint8 *) &single);
		case TYPE_DECIMAL:
			return hive_decimal_hash(value_number(type->layout, value), type->scale);
		default:
			return (uint32) value->integer;
	}
}

uint32
key_hash(BucketFunction *function, const Value *keys)
{
	return hash_as_binary_row(function, keys);
}

int64
bucket_hash(BucketFunction *function, const Value *keys)
{
	uint32 hash = 0;

	if (function->hash == BUCKET_BY_MODULO)
		return keys[0].is_null ? 0 : keys[0].integer;
	if (function->hash == BUCKET_BY_HIVE_HASH)
	{
		for (int i = 0; i < function->keys.count; i++)
			hash = 31 * hash + hive_hash(&function->keys.items[i]->type, &keys[i]);
		return hash & PG_INT32_MAX;
	}

	/* Java takes the absolute value of the remainder, which is the remainder of this. */
	return llabs((int32) hash_as_binary_row(function, keys));
}
