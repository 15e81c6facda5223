/* A column whose rows lie in several files, as those of a VECTOR in vector files do. */
#ifndef PAIMON_READ_COLUMN_PATCHWORK_COLUMN_H
#define PAIMON_READ_COLUMN_PATCHWORK_COLUMN_H

#include "format/reader.h"

typedef struct Patch
{
	int64 first_position; /* negative if the file begins before the segment */
	int64 row_count;
	ColumnReader *reader;
} Patch;

typedef ArrayOf(Patch) PatchArray;

/* A row comes from the first patch that has it. If none has, the origin is blamed. */
extern ColumnReader *patchwork_column(PatchArray patches, const char *name, const Origin *origin);

#endif
