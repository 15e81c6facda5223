/*
 * Scalars inside jsonb. They are spelled as to_jsonb() spells them in UTC, whatever the settings.
 */
#ifndef PAIMON_FDW_DATUM_JSONB_SCALAR_H
#define PAIMON_FDW_DATUM_JSONB_SCALAR_H

#include "fdw/datum/datum.h"

#include "utils/jsonb.h"

typedef struct JsonbBuilder
{
	const TypedField *column; /* for errors */
	JsonbParseState *state;
} JsonbBuilder;

static inline void
jsonb_push(JsonbBuilder *builder, JsonbIteratorToken token, JsonbValue scalar)
{
	pushJsonbValue(&builder->state, token, &scalar);
}

/* Borrows the bytes. Fails unless they are text. */
extern JsonbValue jsonb_string(const TypedField *column, Bytes text);

extern JsonbValue jsonb_of_scalar(const TypedField *column, const DataType *type,
								  const Value *value);

/* The scalar as a string, for an object's key. The value is not NULL. */
extern JsonbValue jsonb_key_of_scalar(const TypedField *column, const DataType *type,
									  const Value *value);

#endif
