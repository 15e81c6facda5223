/* VARIANT values to jsonb. */
#ifndef PAIMON_FDW_VARIANT_H
#define PAIMON_FDW_VARIANT_H

#include "fdw/jsonb_scalar.h"

/* Takes the nested form. The token is the one for a scalar at this place. */
extern void variant_push(JsonbBuilder *builder, JsonbIteratorToken token, Bytes items);

#endif
