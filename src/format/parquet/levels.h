/*
 * A leaf column has an entry for each value, and for each NULL or empty list on the way to it.
 * Two levels say where in the nesting an entry belongs.
 */
#ifndef PAIMON_FORMAT_PARQUET_LEVELS_H
#define PAIMON_FORMAT_PARQUET_LEVELS_H

#include "base/base.h"

typedef struct Levels
{
	uint32 repetition; /* the depth of the list that it continues; 0 starts a row */
	uint32 definition; /* how many optional or repeated fields on its path are present */
} Levels;

/* The bits that a level takes. */
static inline int
level_width(uint32 greatest)
{
	return greatest == 0 ? 0 : pg_leftmost_one_pos32(greatest) + 1;
}

#endif
