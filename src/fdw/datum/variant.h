/* VARIANT values to jsonb and back. */
#ifndef PAIMON_FDW_DATUM_VARIANT_H
#define PAIMON_FDW_DATUM_VARIANT_H

#include "fdw/datum/jsonb_scalar.h"

/* Takes a VARIANT's items (vector/nested.h). If it is a scalar, it is pushed with this token. */
extern void variant_push(JsonbBuilder *builder, JsonbIteratorToken token, Bytes items);

/* Appends the two items of a VARIANT: its value and its metadata. */
extern void variant_of_jsonb(const TypedField *column, const JsonbValue *json, StringInfo items);

#endif
