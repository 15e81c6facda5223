/* A filter that lets a statement's keys pass, and few others. It narrows a search for them. */
#ifndef PAIMON_WRITE_KEY_KEY_SIEVE_H
#define PAIMON_WRITE_KEY_KEY_SIEVE_H

#include "table/schema/schema.h"
#include "vector/filter.h"

typedef struct KeySieve KeySieve;

/* A key is a value for each of these fields. The sieve lives in the current context. */
extern KeySieve *key_sieve_create(FieldArray key_fields);
extern void key_sieve_add(KeySieve *sieve, const Value *key);

/* An AND on those columns, which must have the key's fields. No key can be added afterwards. */
extern Filter *key_sieve_finish(KeySieve *sieve, FieldArray columns);

#endif
