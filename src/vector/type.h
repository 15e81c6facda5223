/*
 * Paimon's data types, and how their values lie in memory.
 *
 * Paimon has a type named VECTOR, an array of fixed length. It is always written in capitals here,
 * and has nothing to do with a Vector, which is one column of a batch.
 */
#ifndef PAIMON_VECTOR_TYPE_H
#define PAIMON_VECTOR_TYPE_H

#include "base/array.h"

typedef enum TypeKind
{
	TYPE_BOOLEAN,
	TYPE_TINYINT,
	TYPE_SMALLINT,
	TYPE_INT,
	TYPE_BIGINT,
	TYPE_FLOAT,
	TYPE_DOUBLE,
	TYPE_DECIMAL,
	TYPE_CHAR,
	TYPE_VARCHAR,
	TYPE_BINARY,
	TYPE_VARBINARY,
	TYPE_BLOB,
	TYPE_DATE, /* days since 1970 */
	TYPE_TIME, /* milliseconds of the day, at any precision */
	TYPE_TIMESTAMP,
	TYPE_TIMESTAMP_LTZ,

	/* The nested kinds. See vector/nested.h. */
	TYPE_ARRAY, /* and VECTOR; its member is the element */
	TYPE_MAP,	/* and MULTISET, whose value is an INT; its members are key and value */
	TYPE_ROW,
	TYPE_VARIANT, /* its members are value and metadata, as BYTES */

	TYPE_UNKNOWN
} TypeKind;

/* Every scalar type is widened to one of four layouts, which keeps the kernels few. */
typedef enum Layout
{
	LAYOUT_INTEGER, /* int64 */
	LAYOUT_WIDE,	/* int128: DECIMAL over 18 digits, timestamps finer than microseconds */
	LAYOUT_REAL,	/* double */
	LAYOUT_BYTES	/* Bytes */
} Layout;

#define MAX_COMPACT_DECIMAL_DIGITS 18
#define MAX_DECIMAL_DIGITS 38
#define UNLIMITED_LENGTH PG_INT32_MAX

typedef struct TypeMember
{
	int id; /* of a ROW's field; otherwise -1 */
	const char *name;
	const struct DataType *type;
} TypeMember;

typedef struct DataType
{
	TypeKind kind;
	Layout layout;
	bool nullable;
	int precision; /* digits, fractional digits of a second, or length (of a VECTOR too) */
	int scale;	   /* a value counts units of 10^-scale: for timestamps 3, 6 or 9 */
	ArrayOf(TypeMember) members; /* of a nested type */
	const char *name;			 /* as the schema spells it, without NOT NULL */
} DataType;

/* Parses "DECIMAL(10, 2) NOT NULL" and the like. What it does not know is TYPE_UNKNOWN. */
extern DataType type_parse(const char *text);

static inline bool
type_is_scalar(const DataType *type)
{
	return type->kind < TYPE_ARRAY;
}

static inline bool
type_is_nested(const DataType *type)
{
	return type->kind >= TYPE_ARRAY && type->kind <= TYPE_VARIANT;
}

static inline bool
type_is_integer(const DataType *type)
{
	return type->kind >= TYPE_TINYINT && type->kind <= TYPE_BIGINT;
}

static inline bool
type_is_string(const DataType *type)
{
	return type->kind == TYPE_CHAR || type->kind == TYPE_VARCHAR;
}

static inline bool
type_is_timestamp(const DataType *type)
{
	return type->kind == TYPE_TIMESTAMP || type->kind == TYPE_TIMESTAMP_LTZ;
}

/* Does PostgreSQL lose digits of it? Nanosecond timestamps are cut to microseconds. */
static inline bool
type_has_nanos(const DataType *type)
{
	return type_is_timestamp(type) && type->scale > 6;
}

static inline size_t
layout_width(Layout layout)
{
	return layout == LAYOUT_INTEGER || layout == LAYOUT_REAL ? 8 : 16;
}

/* The type itself or its first member, at any depth, that is of this kind; or NULL. */
extern const DataType *type_find(const DataType *type, TypeKind kind);

/* Does every value of one type stay the same value in the other? */
extern bool type_widens_to(const DataType *from, const DataType *to);

/* Is the number, counted in the type's units, within its range? For integers and decimals. */
extern bool type_holds_number(const DataType *type, int128 number);

/* The exponent is at most MAX_DECIMAL_DIGITS. */
extern int128 power_of_ten(int exponent);

#endif
