/* The parts of parquet.thrift that we use. Enum values are the format's own. */
#ifndef PAIMON_FORMAT_PARQUET_METADATA_H
#define PAIMON_FORMAT_PARQUET_METADATA_H

#include "format/codec.h"
#include "storage/storage.h"

#define PARQUET_MAGIC "PAR1"

typedef enum PhysicalType
{
	PARQUET_BOOLEAN,
	PARQUET_INT32,
	PARQUET_INT64,
	PARQUET_INT96,
	PARQUET_FLOAT,
	PARQUET_DOUBLE,
	PARQUET_BYTE_ARRAY,
	PARQUET_FIXED_BYTES
} PhysicalType;

typedef enum Repetition
{
	PARQUET_REQUIRED,
	PARQUET_OPTIONAL,
	PARQUET_REPEATED
} Repetition;

typedef enum PageType
{
	PAGE_DATA,
	PAGE_INDEX,
	PAGE_DICTIONARY,
	PAGE_DATA_V2
} PageType;

typedef enum Encoding
{
	ENCODING_PLAIN = 0,
	ENCODING_PLAIN_DICTIONARY = 2,
	ENCODING_RLE = 3,
	ENCODING_BIT_PACKED = 4,
	ENCODING_DELTA_BINARY_PACKED = 5,
	ENCODING_DELTA_LENGTH_BYTE_ARRAY = 6,
	ENCODING_DELTA_BYTE_ARRAY = 7,
	ENCODING_RLE_DICTIONARY = 8,
	ENCODING_BYTE_STREAM_SPLIT = 9
} Encoding;

typedef enum ParquetCodec
{
	PARQUET_UNCOMPRESSED,
	PARQUET_SNAPPY,
	PARQUET_GZIP,
	PARQUET_LZO,
	PARQUET_BROTLI,
	PARQUET_LZ4,
	PARQUET_ZSTD,
	PARQUET_LZ4_RAW
} ParquetCodec;

typedef enum ConvertedType
{
	CONVERTED_NONE = -1,
	CONVERTED_UTF8 = 0,
	CONVERTED_MAP = 1,
	CONVERTED_LIST = 3,
	CONVERTED_DECIMAL = 5,
	CONVERTED_DATE = 6,
	CONVERTED_TIME_MILLIS = 7,
	CONVERTED_TIME_MICROS = 8,
	CONVERTED_TIMESTAMP_MILLIS = 9,
	CONVERTED_TIMESTAMP_MICROS = 10,
	CONVERTED_UINT_8 = 11,
	CONVERTED_UINT_64 = 14,
	CONVERTED_INT_8 = 15,
	CONVERTED_INT_16 = 16
} ConvertedType;

typedef enum LogicalType
{
	LOGICAL_STRING = 1,
	LOGICAL_DECIMAL = 5,
	LOGICAL_DATE = 6,
	LOGICAL_TIME = 7,
	LOGICAL_TIMESTAMP = 8,
	LOGICAL_INTEGER = 10,
	LOGICAL_FLOAT16 = 15
} LogicalType;

#define NO_SCALE (-1)

/* A node of the schema tree. */
typedef struct ParquetField
{
	const char *name;
	Repetition repetition;
	ConvertedType converted;
	struct ParquetField *children;
	int child_count; /* 0 for a leaf, which the members below describe */
	int leaf;		 /* its place among the leaves */
	PhysicalType physical;
	int fixed_size;
	int scale; /* of a decimal, or a time's unit as digits of a second; or NO_SCALE */
	bool is_unsigned;
	bool is_float16;
	bool is_wall_clock; /* a time that is not adjusted to UTC */
} ParquetField;

typedef struct ParquetRowGroup
{
	int64 first_row;
	int64 row_count;
	ArrayOf(const uint8 *) chunks; /* where each leaf's metadata starts, parsed when it is needed */
} ParquetRowGroup;

typedef struct ParquetFooter
{
	Cursor text;
	int64 row_count;
	ArrayOf(ParquetField) columns;		 /* the root's children */
	ArrayOf(ParquetRowGroup) row_groups; /* those that have rows */
} ParquetFooter;

typedef struct ParquetChunk
{
	ParquetCodec codec;
	FileRange pages;
	int64 value_count; /* NULLs included */
	int64 expanded_size;
	FileRange offset_index; /* size 0 if there is none, as for the next */
	FileRange column_index;
	int64 bloom_offset; /* 0 if there is no Bloom filter */
	Bytes min;			/* data is NULL if unknown, as for max */
	Bytes max;
	int64 null_count; /* negative if unknown */
} ParquetChunk;

typedef struct PageHeader
{
	PageType type;
	int32 size;
	int32 compressed_size;
	bool has_checksum;
	uint32 checksum;
	int32 value_count;
	Encoding encoding;
	Encoding level_encoding; /* version 1 only, as is the next */
	Encoding repetition_encoding;
	int32 definition_size; /* version 2 only, as are the next two */
	int32 repetition_size;
	bool values_compressed;
} PageHeader;

/* One data page, by its chunk's offset index and column index. */
typedef struct IndexedPage
{
	FileRange range;
	int64 first_row; /* within the row group */
	bool all_null;
	Bytes min; /* as in ParquetChunk */
	Bytes max;
	int64 null_count;
} IndexedPage;

typedef ArrayOf(IndexedPage) PageIndex;

extern ParquetFooter *parquet_read_footer(InputFile *file);

/* The number of the row group that holds the position. */
extern int parquet_find_row_group(const ParquetFooter *footer, int64 position);
extern ParquetChunk parquet_read_chunk(const ParquetFooter *footer, int row_group,
									   const ParquetField *column);
extern PageHeader parquet_read_page_header(Cursor *cursor);

/* Needs a chunk with an offset index. Without a column index, pages have no statistics. */
extern PageIndex parquet_read_page_index(InputFile *file, const ParquetChunk *chunk,
										 int64 row_count);

#endif
