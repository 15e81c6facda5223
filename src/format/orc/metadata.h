/* What an ORC file says of itself: its types, its stripes, and where their streams lie. */
#ifndef PAIMON_FORMAT_ORC_METADATA_H
#define PAIMON_FORMAT_ORC_METADATA_H

#include "format/orc/stream.h"

#define ORC_MAGIC "ORC"

/* These enums have the specification's numbers. */
typedef enum OrcKind
{
	ORC_BOOLEAN,
	ORC_BYTE,
	ORC_SHORT,
	ORC_INT,
	ORC_LONG,
	ORC_FLOAT,
	ORC_DOUBLE,
	ORC_STRING,
	ORC_BINARY,
	ORC_TIMESTAMP,
	ORC_LIST,
	ORC_MAP,
	ORC_STRUCT,
	ORC_UNION,
	ORC_DECIMAL,
	ORC_DATE,
	ORC_VARCHAR,
	ORC_CHAR,
	ORC_INSTANT,
	ORC_UNKNOWN_KIND
} OrcKind;

typedef enum OrcStreamKind
{
	STREAM_PRESENT,
	STREAM_DATA,
	STREAM_LENGTH,
	STREAM_DICTIONARY,
	STREAM_SECONDARY = 5,
	STREAM_ROW_INDEX,
	STREAM_KINDS
} OrcStreamKind;

typedef enum OrcEncoding
{
	ORC_DIRECT,
	ORC_DICTIONARY,
	ORC_DIRECT_V2,
	ORC_DICTIONARY_V2
} OrcEncoding;

typedef enum OrcCompression
{
	ORC_UNCOMPRESSED,
	ORC_ZLIB,
	ORC_SNAPPY,
	ORC_LZO,
	ORC_LZ4,
	ORC_ZSTD
} OrcCompression;

/* The numbers of each message's fields. */
enum
{
	POSTSCRIPT_FOOTER_SIZE = 1,
	POSTSCRIPT_COMPRESSION = 2,
	POSTSCRIPT_CHUNK_LIMIT = 3,
	POSTSCRIPT_VERSION = 4,
	POSTSCRIPT_STATISTICS_SIZE = 5,
	POSTSCRIPT_WRITER_VERSION = 6,
	POSTSCRIPT_MAGIC = 8000,

	FOOTER_HEADER_SIZE = 1,
	FOOTER_CONTENT_SIZE = 2,
	FOOTER_STRIPE = 3,
	FOOTER_TYPE = 4,
	FOOTER_ROW_COUNT = 6,
	FOOTER_STATISTICS = 7,
	FOOTER_INDEX_STRIDE = 8,
	FOOTER_ENCRYPTION = 10,

	STRIPE_OFFSET = 1,
	STRIPE_INDEX_SIZE = 2,
	STRIPE_DATA_SIZE = 3,
	STRIPE_FOOTER_SIZE = 4,
	STRIPE_ROW_COUNT = 5,

	ORC_TYPE_KIND = 1,
	ORC_TYPE_CHILDREN = 2,
	ORC_TYPE_CHILD_NAME = 3,

	STRIPE_FOOTER_STREAM = 1,
	STRIPE_FOOTER_ENCODING = 2,
	STRIPE_FOOTER_ZONE = 3,

	STREAM_ENTRY_KIND = 1,
	STREAM_ENTRY_COLUMN = 2,
	STREAM_ENTRY_SIZE = 3,

	ENCODING_ENTRY_KIND = 1,
	ENCODING_ENTRY_DICTIONARY_SIZE = 2,

	INDEX_ENTRY_POSITIONS = 1,
	INDEX_ENTRY_STATISTICS = 2,

	STATISTICS_VALUE_COUNT = 1,
	STATISTICS_INTEGER = 2,
	STATISTICS_DOUBLE = 3,
	STATISTICS_STRING = 4,
	STATISTICS_DECIMAL = 6,
	STATISTICS_DATE = 7,
	STATISTICS_BINARY = 8,
	STATISTICS_TIMESTAMP = 9
};

typedef ArrayOf(Bytes) MessageArray;

/* Every node of the file's tree of types is a column. The root is the first. */
typedef struct OrcType
{
	int id;
	int depth;
	OrcKind kind;
	const char *name; /* its own in a struct, otherwise its parent's */
	ArrayOf(const struct OrcType *) children;
	Bytes statistics; /* over the whole file */
} OrcType;

typedef struct OrcStripe
{
	int64 first_row;
	int64 end_row;
	FileRange streams;
	FileRange footer;
} OrcStripe;

/* One column in one stripe. A stream that is absent is empty. */
typedef struct OrcChunk
{
	OrcEncoding encoding;
	uint64 dictionary_size;
	FileRange streams[STREAM_KINDS];
} OrcChunk;

typedef struct OrcStripeFooter
{
	OrcChunk *chunks; /* by column */
	const char *zone; /* the writer's; may be empty */
} OrcStripeFooter;

typedef struct OrcFile
{
	OrcSource source;
	int64 row_count;
	int64 index_stride; /* rows to an entry of the row index; 0 without one */
	uint64 writer_version;
	OrcType *types;
	int type_count;
	ArrayOf(OrcStripe) stripes;

	/* What is read on demand. */
	MemoryContext context;
	FileRange statistics_range;
	MessageArray stripe_statistics;
	MemoryContext stripe_context;
	const OrcStripe *described_stripe;
	OrcStripeFooter stripe_footer;
} OrcFile;

extern OrcFile *orc_file_open(InputFile *input);

extern StringArray orc_member_names(const OrcType *parent);

extern const OrcStripe *orc_find_stripe(const OrcFile *file, int64 row);

/* Valid until another stripe's is asked for. */
extern const OrcStripeFooter *orc_stripe_footer(OrcFile *file, const OrcStripe *stripe);

/* Empty if the file has none. */
extern Bytes orc_stripe_statistics(OrcFile *file, const OrcStripe *stripe, const OrcType *column);

/* An entry for each index_stride rows of the stripe, or none at all. */
extern MessageArray orc_read_row_index(OrcFile *file, const OrcStripe *stripe,
									   const OrcType *column);

#endif
