#include "format/blob/reader.h"

#include "format/blob/collection.h"
#include "format/checksum.h"

#define TAIL_SIZE 5
#define MAX_WINDOW_SIZE (INT64CONST(4) * 1024 * 1024)

typedef struct BlobRecord
{
	int64 offset;
	int64 length; /* or BLOB_NULL or BLOB_PLACEHOLDER */
} BlobRecord;

struct BlobFile
{
	InputFile *file;
	ArrayOf(BlobRecord) records;
};

struct BlobWindow
{
	Scratch scratch;
	const BlobFile *file;
	int64 offset;
	Bytes bytes;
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

/* data is NULL unless the record is intact. */
static Bytes
read_record(InputFile *file, BlobRecord record)
{
	Cursor cursor = read_range(file, record.offset, record.length);
	Bytes checked = bytes_of(cursor.next, record.length - sizeof(uint32));
	uint32 magic = cursor_le32(&cursor);
	Bytes value = cursor_take(&cursor, record.length - BLOB_RECORD_OVERHEAD);

	if (magic != BLOB_RECORD_MAGIC || cursor_le64(&cursor) != (uint64) record.length ||
		!checksum_holds(checked, cursor_le32(&cursor)))
		return (Bytes){0};
	return value;
}

Bytes
blob_read(const BlobFile *blobs, int64 row, const DataType *type)
{
	const Origin *origin = input_origin(blobs->file);
	Bytes value = read_record(blobs->file, blobs->records.items[row]);

	if (value.data == NULL)
		fail_damaged(origin, "the blob of row " INT64_FORMAT " fails its checksum", row);
	return type_is_nested(type) ? blob_collection_decode(type, cursor_over(value, origin)) : value;
}

Bytes
blob_read_at(InputFile *file, int64 offset, int64 size)
{
	const int64 magic_size = sizeof(uint32);
	Bytes value = {0};

	if (offset >= magic_size && size >= 0 && size <= input_size(file) - offset)
		value = read_record(file, (BlobRecord){offset - magic_size, size + BLOB_RECORD_OVERHEAD});
	if (value.data == NULL)
		fail_damaged(input_origin(file), "it has no intact blob at byte " INT64_FORMAT, offset);
	return value;
}

BlobWindow *
blob_window_create(void)
{
	BlobWindow *window = palloc0(sizeof(BlobWindow));

	scratch_init(&window->scratch);
	return window;
}

/* It reads further ahead the longer it stays in one file. */
static Bytes
read_through_window(BlobWindow *window, const BlobFile *blobs, int64 offset, int64 size)
{
	if (window->file != blobs || offset < window->offset ||
		offset + size > window->offset + (int64) window->bytes.size)
	{
		int64 ahead = window->file == blobs ? 2 * (int64) window->bytes.size : 0;

		ahead = Min(Min(ahead, MAX_WINDOW_SIZE), input_size(blobs->file) - offset);
		window->bytes = input_read(blobs->file, offset, Max(size, ahead), &window->scratch);
		window->file = blobs;
		window->offset = offset;
	}
	return bytes_of(window->bytes.data + (offset - window->offset), size);
}

void
blob_copy_record(BlobPlace place, BlobWindow *window, OutputFile *target)
{
	/* Any bytes followed by their own CRC-32 have this CRC-32, so the record need not be parsed. */
	const uint32 residue = 0x2144DF1C;
	BlobRecord record = place.file->records.items[place.row];
	uint32 checksum = 0;

	for (int64 done = 0; done < record.length; done += MAX_WINDOW_SIZE)
	{
		Bytes part = read_through_window(window, place.file, record.offset + done,
										 Min(record.length - done, MAX_WINDOW_SIZE));

		CHECK_FOR_INTERRUPTS();
		checksum = checksum_crc32_extend(checksum, part);
		output_append(target, part);
	}
	if (checksum != residue)
		fail_damaged(input_origin(place.file->file),
					 "the blob of row " INT64_FORMAT " fails its checksum", place.row);
}
