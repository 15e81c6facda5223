/* VARIANT values to jsonb and back. */
#ifndef PAIMON_FDW_DATUM_VARIANT_H
#define PAIMON_FDW_DATUM_VARIANT_H

#include "fdw/datum/jsonb_scalar.h"

/* Takes the nested form. The token is the one for a scalar at this place. */
extern void variant_push(JsonbBuilder *builder, JsonbIteratorToken token, Bytes items);

/* Appends the items of the nested form. */
extern void variant_of_jsonb(const TypedField *column, const JsonbValue *json, StringInfo items);

#endif
