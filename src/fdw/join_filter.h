/*
 * Lets a scan skip the rows that its hash join would reject.
 *
 * A node under the Hash notes each key that goes by in a sketch, and the scan filters by that. The
 * join itself stays PostgreSQL's, so the sketch only has to never lose a key, and can stay within
 * work_mem however many there are.
 */
#ifndef PAIMON_FDW_JOIN_FILTER_H
#define PAIMON_FDW_JOIN_FILTER_H

#include "vector/key_sketch.h"

/* The scan owns this, and leaves its address in an executor parameter. */
typedef struct JoinKeys
{
	const DataType *type;	 /* of the scan's column; NULL if it cannot be filtered */
	const KeySketch *sketch; /* NULL until every key is in it */
} JoinKeys;

#endif
