/* Finds bytes within bytes. */
#ifndef PAIMON_VECTOR_SEARCH_H
#define PAIMON_VECTOR_SEARCH_H

#include "base/base.h"

/* The first occurrence, or NULL. */
static inline const uint8 *
search_bytes(Bytes text, Bytes wanted)
{
	return memmem(text.data, text.size, wanted.data, wanted.size);
}

#endif
