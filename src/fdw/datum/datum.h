/* Converts Values to Datums and back. types.h says which PostgreSQL type may stand for a field. */
#ifndef PAIMON_FDW_DATUM_DATUM_H
#define PAIMON_FDW_DATUM_DATUM_H

#include "table/schema/schema.h"
#include "vector/value.h"

#include "storage/itemptr.h"

/* A Paimon column, seen as a PostgreSQL type that holds it. */
typedef struct TypedField
{
	const Field *field;
	Oid sql_type;
	const char *table; /* its name, for errors */
} TypedField;

/* The value is not NULL. Fails if PostgreSQL cannot hold it. */
extern Datum datum_of_value(const TypedField *column, const Value *value);

/* For storing: rounds as a PostgreSQL column would, and fails if Paimon cannot hold the result. */
extern Value value_of_datum(const TypedField *column, Datum datum);

/* The same, in place, and quicker for the common types. */
extern void store_datum(const TypedField *column, Datum datum, Value *out);

/* "a value in column ... of Paimon table ... <cause>". The hint may be NULL. */
extern void fail_to_convert(const TypedField *column, int sqlstate, const char *cause,
							const char *hint) pg_attribute_noreturn();

/* Takes nanoseconds since 1970, and rounds down to microseconds. */
extern Datum timestamp_of_nanos(int128 nanos, bool *in_range);

/*
 * The stored values of a column that PostgreSQL would call equal to a Datum. There are none if the
 * Datum lies between two, and low is then high + 1. There are 1,000 for nanosecond timestamps.
 */
typedef struct NumberRange
{
	int128 low;
	int128 high;
} NumberRange;

/* For comparing. The Datum's type need only be comparable with the column's. */
extern NumberRange range_of_datum(Datum datum, Oid sql_type, const DataType *type);

/* For any layout: the least stored value that equals the Datum, or NULL if there is none. */
extern Value value_equal_to(Datum datum, Oid sql_type, const DataType *type);

/* A row's address (table/manifest/row_address.h) as a ctid, whose offset number must not be 0. */
static inline void
set_row_address(ItemPointer ctid, int64 address)
{
	ItemPointerSet(ctid, address >> 15, (address & 0x7FFF) + 1);
}

static inline int64
get_row_address(ItemPointer ctid)
{
	return (int64) ItemPointerGetBlockNumberNoCheck(ctid) << 15 |
		   ((ItemPointerGetOffsetNumberNoCheck(ctid) - 1) & 0x7FFF);
}

#endif
