/*
 * A column whose rows lie in several files that begin and end anywhere. With Data Evolution, Paimon
 * can store a column of its type VECTOR that way.
 */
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

/* A row comes from the first patch that has it. If none has, the origin is reported as damaged. */
extern ColumnReader *patchwork_column(PatchArray patches, const char *name, const Origin *origin);

#endif
