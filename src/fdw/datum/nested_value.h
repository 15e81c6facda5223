/* Arrays and jsonb to nested values. */
#ifndef PAIMON_FDW_DATUM_NESTED_VALUE_H
#define PAIMON_FDW_DATUM_NESTED_VALUE_H

#include "fdw/datum/datum.h"

/* Does for each scalar inside what value_of_datum() does. The result is in the current context. */
extern Value nested_of_datum(const TypedField *column, Datum datum);

/* For a Datum that the table gave: Java does not hold values to their length or precision. */
extern Value nested_of_stored_datum(const TypedField *column, Datum datum);

#endif
