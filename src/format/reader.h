/*
 * The interface of every data file format.
 *
 * Columns are read by position, the physical row number, and each on its own. That lets a caller
 * read several files side by side, and leave out any stretch of any column at no cost.
 */
#ifndef PAIMON_FORMAT_READER_H
#define PAIMON_FORMAT_READER_H

#include "base/clock.h"
#include "storage/storage.h"
#include "vector/batch.h"
#include "vector/value_set.h"

/* Pages have tighter statistics, but an index must be read for them. */
typedef enum Granularity
{
	BY_ROW_GROUP,
	BY_PAGE
} Granularity;

/* What reading a file depends on, and the file does not say. */
typedef struct FormatOptions
{
	TimeZone *writer_zone;
	bool orc_shifts_instants;  /* orc.timestamp-ltz.legacy.type */
	int64 row_count;		   /* by the manifest; an Avro file tells it only by its end */
	int orc_positional_levels; /* within a column, how deep fields go by place */
} FormatOptions;

typedef struct RowRange
{
	int64 first;
	int64 end;
} RowRange;

typedef ArrayOf(RowRange) RowRangeArray;

typedef struct ColumnReader ColumnReader;
typedef struct FileReader FileReader;

/* Positions lie within the file, and never go back to a row that was read or passed. */
struct ColumnReader
{
	/*
	 * How many rows one read at this position can return, such as the rest of a page: at least one.
	 */
	int64 (*span)(ColumnReader *reader, int64 position);

	/*
	 * Reads count rows, which is at most the span. Only the selected rows need be right. The vector
	 * is valid until any column of the file is read at another position.
	 */
	void (*read)(ColumnReader *reader, int64 position, int count, const Selection *selection,
				 Vector *out);

	/*
	 * Gives the statistics of a stretch of rows that holds the position, and returns where that
	 * ends. Within a row group, it may be called for rows ahead of those that are then read.
	 */
	int64 (*describe)(ColumnReader *reader, int64 position, Granularity granularity,
					  ColumnStats *stats);

	/*
	 * False only if the row group at this position has none of the values. NULL if the format
	 * cannot tell.
	 */
	bool (*may_contain)(ColumnReader *reader, int64 position, const ValueSet *values);
};

struct FileReader
{
	int64 row_count;

	StringArray (*column_names)(FileReader *reader);

	/* Returns NULL if the file has no column of just this name. */
	ColumnReader *(*open_column)(FileReader *reader, const char *name, const DataType *type);

	/* Where the row group that holds the position ends. */
	int64 (*row_group_end)(FileReader *reader, int64 position);

	/*
	 * A hint that the open columns will be read at these rows next. NULL if it would gain nothing.
	 */
	void (*expect_rows)(FileReader *reader, RowRangeArray rows);
};

/* Picks the format by the file's name. The reader lives in the current context. */
extern FileReader *file_reader_open(const Storage *storage, const Origin *origin,
									int64 expected_size, FormatOptions options);

#endif
