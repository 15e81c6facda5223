/* Finds where each column of a segment comes from: a file, the manifest, or nowhere. */
#ifndef PAIMON_READ_COLUMN_SEGMENT_COLUMNS_H
#define PAIMON_READ_COLUMN_SEGMENT_COLUMNS_H

#include "format/reader.h"
#include "read/plan/split.h"

typedef struct SegmentColumns
{
	ColumnReader **columns;
	FileReader *first_file; /* whose row groups are the ones that are counted */
	ArrayOf(FileReader *)
		fetching_files; /* those that have the segment's rows, and expect_rows() */
	int file_count;		/* of those opened */
} SegmentColumns;

extern SegmentColumns segment_columns_open(const ScanSpec *spec, const Segment *segment,
										   FieldArray fields);

#endif
