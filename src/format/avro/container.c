#include "format/avro/container.h"

#include "format/avro/schema.h"
#include "format/checksum.h"

#define BLOCK_TARGET_SIZE (128 * 1024)
#define ZSTD_LEVEL 1

static bool
is_named(Bytes bytes, const char *name)
{
	return bytes_equal(bytes, bytes_of_string(name));
}

static Codec
codec_by_name(Bytes name, const Origin *origin)
{
	if (is_named(name, "null"))
		return CODEC_NONE;
	if (is_named(name, "zstandard"))
		return CODEC_ZSTD;
	if (is_named(name, "snappy"))
		return CODEC_SNAPPY;
	if (is_named(name, "deflate"))
		return CODEC_DEFLATE;
	fail_unsupported_file(origin, "the Avro codec \"%s\"", bytes_copy(name).data);
}

static void
check_magic(Bytes magic, const Origin *origin)
{
	if (is_named(magic, "PAR1"))
		fail_unsupported_file(origin, "a manifest in the Parquet format");
	if (!is_named(magic, AVRO_MAGIC))
		fail_damaged(origin, "it does not begin as an Avro file does");
}

void
avro_input_open(AvroInput *input, Bytes content, const Origin *origin)
{
	*input = (AvroInput){.file = cursor_over(content, origin), .codec = CODEC_NONE};
	check_magic(cursor_take(&input->file, 4), origin);
	for (int64 count; (count = avro_next_item_count(&input->file)) > 0;)
		for (; count > 0; count--)
		{
			Bytes key = cursor_sized(&input->file);
			Bytes value = cursor_sized(&input->file);

			if (is_named(key, "avro.schema"))
				input->schema_text = value;
			else if (is_named(key, "avro.codec"))
				input->codec = codec_by_name(value, origin);
		}
	if (input->schema_text.data == NULL)
		fail_damaged(origin, "it has no Avro schema");
	input->sync = cursor_take(&input->file, AVRO_SYNC_SIZE);
	scratch_init(&input->expanded);
}

bool
avro_input_next_block(AvroInput *input, Cursor *records, int64 *record_count)
{
	const Origin *origin = input->file.origin;
	Cursor block;
	Bytes content;

	if (cursor_remaining(&input->file) == 0)
		return false;
	CHECK_FOR_INTERRUPTS();
	*record_count = cursor_zigzag(&input->file);
	block = cursor_over(cursor_sized(&input->file), origin);
	if (!bytes_equal(cursor_take(&input->file, AVRO_SYNC_SIZE), input->sync))
		fail_damaged(origin, "an Avro block does not end in the file's marker");

	/* Snappy blocks end in a checksum. */
	content =
		cursor_take(&block, cursor_remaining(&block) - (input->codec == CODEC_SNAPPY ? 4 : 0));
	content = codec_expand_all(input->codec, content, &input->expanded, origin);
	if (input->codec == CODEC_SNAPPY && !checksum_holds(content, cursor_be32(&block)))
		fail_damaged(origin, "an Avro block fails its checksum");
	if (*record_count < 0 || (uint64) *record_count > content.size)
		fail_damaged(origin, "an Avro block claims " INT64_FORMAT " records in %zu bytes",
					 *record_count, content.size);
	*records = cursor_over(content, origin);
	return true;
}

void
avro_output_open(AvroOutput *output, OutputFile *file, Bytes schema_text)
{
	StringInfo header = makeStringInfo();

	*output = (AvroOutput){.file = file};
	initStringInfo(&output->block);
	scratch_init(&output->compressed);
	if (!pg_strong_random(output->sync, AVRO_SYNC_SIZE))
		elog(ERROR, "could not generate a random marker");

	appendStringInfoString(header, AVRO_MAGIC);
	append_zigzag(header, 2);
	append_sized(header, bytes_of_string("avro.schema"));
	append_sized(header, schema_text);
	append_sized(header, bytes_of_string("avro.codec"));
	append_sized(header, bytes_of_string("zstandard"));
	append_zigzag(header, 0);
	append_bytes(header, output->sync, AVRO_SYNC_SIZE);
	output_append(file, bytes_of_buffer(header));
}

static void
flush_block(AvroOutput *output)
{
	StringInfo block = &output->block;
	Bytes compressed = codec_compress_zstd(bytes_of_buffer(block), ZSTD_LEVEL, &output->compressed);

	resetStringInfo(block);
	append_zigzag(block, output->block_records);
	append_sized(block, compressed);
	append_bytes(block, output->sync, AVRO_SYNC_SIZE);
	output_append(output->file, bytes_of_buffer(block));
	resetStringInfo(block);
	output->block_records = 0;
}

void
avro_output_end_record(AvroOutput *output)
{
	output->block_records++;
	if (output->block.len >= BLOCK_TARGET_SIZE)
		flush_block(output);
}

int64
avro_output_finish(AvroOutput *output)
{
	if (output->block_records > 0)
		flush_block(output);
	output_finish(output->file);
	return output_size(output->file);
}
