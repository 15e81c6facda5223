/* SQL's LIKE on UTF-8, with the backslash as its escape. */
#ifndef PAIMON_VECTOR_LIKE_H
#define PAIMON_VECTOR_LIKE_H

#include "base/array.h"

typedef struct LikePattern LikePattern;

/* Returns NULL if the pattern ends in a lone backslash. */
extern const LikePattern *like_compile(Bytes text);
extern bool like_matches(const LikePattern *pattern, Bytes text);

/* Bytes that every match contains. They may be none. */
extern Bytes like_longest_literal(const LikePattern *pattern);

/* False only if no string between the bounds can match. */
extern bool like_may_match(const LikePattern *pattern, Bytes min, Bytes max);

#endif
