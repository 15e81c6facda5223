#include "format/blob/reader.h"

#include "format/blob/collection.h"
#include "format/codec.h"

#define TAIL_SIZE 5

typedef struct BlobRecord
{
	int64 offset;
	int64 length; /* or a mark */
} BlobRecord;

struct BlobFile
{
	InputFile *file;
	ArrayOf(BlobRecord) records;
};

static Cursor
read_range(InputFile *file, int64 offset, int64 size)
{
	Scratch scratch;

	scratch_init(&scratch);
	return cursor_over(input_read(file, offset, size, &scratch), input_origin(file));
}

BlobFile *
blob_open(InputFile *file, int64 row_count)
{
	BlobFile *blobs = palloc0(sizeof(BlobFile));
	Cursor tail = read_range(file, input_size(file) - TAIL_SIZE, TAIL_SIZE);
	int64 index_size = cursor_le32(&tail);
	int64 index_offset = input_size(file) - TAIL_SIZE - index_size;
	int version = cursor_byte(&tail);
	BlobRecord record = {0};
	Cursor index;

	if (version != BLOB_FORMAT_VERSION)
		fail_unsupported_file(tail.origin, "version %d of the blob format", version);
	blobs->file = file;
	for (index = read_range(file, index_offset, index_size); cursor_remaining(&index) > 0;)
	{
		CHECK_FOR_INTERRUPTS();
		if (pg_add_s64_overflow(record.length, cursor_zigzag(&index), &record.length) ||
			record.length < BLOB_PLACEHOLDER ||
			(record.length >= 0 && (record.length < BLOB_RECORD_OVERHEAD ||
									record.length > index_offset - record.offset)))
			fail_damaged(index.origin, "its index gives row %d an impossible length",
						 blobs->records.count);
		array_push(blobs->records, record);
		record.offset += Max(record.length, 0);
	}
	if (record.offset != index_offset || blobs->records.count != row_count)
		fail_damaged(index.origin, "its index does not describe its " INT64_FORMAT " rows",
					 row_count);
	return blobs;
}

int64
blob_size(const BlobFile *blobs, int64 row)
{
	int64 length = blobs->records.items[row].length;

	return length < 0 ? length : length - BLOB_RECORD_OVERHEAD;
}

Bytes
blob_read(const BlobFile *blobs, int64 row, const DataType *type)
{
	BlobRecord record = blobs->records.items[row];
	Cursor cursor = read_range(blobs->file, record.offset, record.length);
	uint32 checksum = checksum_crc32(bytes_of(cursor.next, record.length - sizeof(uint32)));
	uint32 magic = cursor_le32(&cursor);
	Bytes value = cursor_take(&cursor, record.length - BLOB_RECORD_OVERHEAD);

	if (magic != BLOB_RECORD_MAGIC || cursor_le64(&cursor) != (uint64) record.length ||
		cursor_le32(&cursor) != checksum)
		fail_damaged(cursor.origin, "the blob of row " INT64_FORMAT " fails its checksum", row);
	return type_is_nested(type) ? blob_collection_decode(type, cursor_over(value, cursor.origin))
								: value;
}
