/* Converts nested values (vector/nested.h) to arrays and jsonb. */
#ifndef PAIMON_FDW_DATUM_NESTED_DATUM_H
#define PAIMON_FDW_DATUM_NESTED_DATUM_H

#include "fdw/datum/datum.h"

extern Datum datum_of_nested(const TypedField *column, Bytes items);

/* Lets the scalar conversions work on a member. Their errors name the whole column. */
static inline TypedField
typed_member(const TypedField *column, const DataType *type, Oid sql_type, Field *space)
{
	*space = (Field){.name = column->field->name, .type = *type};
	return (TypedField){space, sql_type, column->table};
}

#endif
