/* The least and the greatest key of some data files. */
#ifndef PAIMON_COMMIT_KEY_RANGE_H
#define PAIMON_COMMIT_KEY_RANGE_H

#include "table/manifest/manifest.h"
#include "table/schema/schema.h"

typedef struct KeyRange
{
	Bytes min; /* binary rows; data is NULL while the range is empty */
	Bytes max;
} KeyRange;

extern void key_range_extend(KeyRange *range, const TableSchema *schema,
							 const ManifestEntry *entry);
extern bool key_range_overlaps(KeyRange range, const TableSchema *schema,
							   const ManifestEntry *entry);

#endif
