/* Converts arrays and jsonb to nested values (vector/nested.h). */
#ifndef PAIMON_FDW_DATUM_NESTED_VALUE_H
#define PAIMON_FDW_DATUM_NESTED_VALUE_H

#include "fdw/datum/datum.h"

/* Does for each scalar inside what value_of_datum() does. The result is in the current context. */
extern Value nested_of_datum(const TypedField *column, Datum datum);

/*
 * For a Datum that was read from the table and is written back. It is not checked against lengths,
 * precisions or NOT NULL, because Java may have stored what breaks them.
 */
extern Value nested_of_stored_datum(const TypedField *column, Datum datum);

#endif
