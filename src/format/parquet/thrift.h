/* Thrift's compact protocol, in which Parquet keeps its metadata. */
#ifndef PAIMON_FORMAT_PARQUET_THRIFT_H
#define PAIMON_FORMAT_PARQUET_THRIFT_H

#include "base/cursor.h"

typedef enum ThriftType
{
	THRIFT_STOP,
	THRIFT_TRUE,
	THRIFT_FALSE,
	THRIFT_BYTE,
	THRIFT_I16,
	THRIFT_I32,
	THRIFT_I64,
	THRIFT_DOUBLE,
	THRIFT_BINARY,
	THRIFT_LIST,
	THRIFT_SET,
	THRIFT_MAP,
	THRIFT_STRUCT,
	THRIFT_UUID
} ThriftType;

/*
 * Walks the fields of a struct. A field that is not read before the next step is skipped, and
 * reading one as the wrong type is an error.
 */
typedef struct ThriftReader
{
	Cursor *cursor;
	int id;
	ThriftType type;
	bool unread;
} ThriftReader;

static inline ThriftReader
thrift_begin(Cursor *cursor)
{
	return (ThriftReader){.cursor = cursor};
}

extern bool thrift_next(ThriftReader *reader);
extern bool thrift_bool(ThriftReader *reader);
extern int32 thrift_i32(ThriftReader *reader);
extern int64 thrift_i64(ThriftReader *reader);
extern Bytes thrift_binary(ThriftReader *reader);
extern ThriftReader thrift_struct(ThriftReader *reader);

/* Returns the length. The caller then takes that many items from the cursor. */
extern int thrift_list(ThriftReader *reader, ThriftType item_type);
extern Bytes thrift_binary_item(Cursor *cursor);
extern void thrift_skip_struct(Cursor *cursor);

/* Do the bytes hold a whole, well-formed struct? It raises no error. */
extern bool thrift_struct_is_complete(Bytes bytes);

/* Writes the fields of a struct, in ascending order, until thrift_end(). */
typedef struct ThriftWriter
{
	StringInfo out;
	int last_id;
} ThriftWriter;

static inline ThriftWriter
thrift_writer(StringInfo out)
{
	return (ThriftWriter){.out = out};
}

extern void thrift_put_bool(ThriftWriter *writer, int id, bool value);
extern void thrift_put_i32(ThriftWriter *writer, int id, int32 value);
extern void thrift_put_i64(ThriftWriter *writer, int id, int64 value);
extern void thrift_put_binary(ThriftWriter *writer, int id, Bytes value);
extern ThriftWriter thrift_put_struct(ThriftWriter *writer, int id);
extern void thrift_put_empty_struct(ThriftWriter *writer, int id);

/* The caller then appends that many items. */
extern void thrift_put_list(ThriftWriter *writer, int id, ThriftType item_type, int length);
extern void thrift_put_binary_item(StringInfo out, Bytes value);
extern void thrift_end(ThriftWriter *writer);

#endif
