#include "format/blob/writer.h"

#include "format/blob/layout.h"
#include "format/checksum.h"

BlobWriter *
blob_writer_open(OutputFile *file)
{
	BlobWriter *writer = palloc0(sizeof(BlobWriter));

	writer->file = file;
	initStringInfo(&writer->index);
	return writer;
}

static void
index_record(BlobWriter *writer, int64 length)
{
	append_zigzag(&writer->index, length - writer->last_length);
	writer->last_length = length;
}

void
blob_writer_append(BlobWriter *writer, Value blob)
{
	const uint32 magic = BLOB_RECORD_MAGIC;
	int64 length = blob.is_null ? BLOB_NULL : (int64) blob.bytes.size + BLOB_RECORD_OVERHEAD;
	const Bytes parts[] = {bytes_of(&magic, sizeof(magic)), blob.bytes,
						   bytes_of(&length, sizeof(length))};
	uint32 checksum = 0;

	index_record(writer, length);
	if (blob.is_null)
		return;
	for (size_t i = 0; i < lengthof(parts); i++)
	{
		checksum = checksum_crc32_extend(checksum, parts[i]);
		output_append(writer->file, parts[i]);
	}
	output_append(writer->file, bytes_of(&checksum, sizeof(checksum)));
}

void
blob_writer_copy(BlobWriter *writer, BlobPlace place, BlobWindow *window)
{
	index_record(writer, place.file == NULL
							 ? BLOB_NULL
							 : blob_size(place.file, place.row) + BLOB_RECORD_OVERHEAD);
	if (place.file != NULL)
		blob_copy_record(place, window, writer->file);
}

void
blob_writer_skip(BlobWriter *writer)
{
	index_record(writer, BLOB_PLACEHOLDER);
}

int64
blob_writer_finish(BlobWriter *writer)
{
	append_le32(&writer->index, writer->index.len);
	append_byte(&writer->index, BLOB_FORMAT_VERSION);
	output_append(writer->file, bytes_of_buffer(&writer->index));
	output_finish(writer->file);
	return output_size(writer->file);
}
