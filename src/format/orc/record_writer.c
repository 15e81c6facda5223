/* The plainest ORC there is: runs of literals only, and no index. zstd makes up for it. */
#include "format/orc/record_writer.h"

#include "format/orc/protobuf.h"
#include "format/orc/timestamp.h"

#define STRIPE_TARGET_SIZE (1024 * 1024)
#define CHUNK_LIMIT ((size_t) 256 * 1024)
#define MAX_LITERALS 128
#define ZSTD_LEVEL 1

/* Readers take a lower version to mean that fields have no names, or that timestamps are wrong. */
#define WRITER_VERSION 9

typedef struct StreamOutput
{
	StringInfoData bytes;
	int run_header; /* the offset of the open run's header */
	int run_length;
	int bit_count; /* in the last byte */
} StreamOutput;

typedef struct ColumnOutput
{
	const AvroField *field;
	int id;
	OrcKind kind;
	ArrayOf(struct ColumnOutput *) children;
	StreamOutput streams[STREAM_SECONDARY + 1];
	int64 value_count;
} ColumnOutput;

struct OrcOutput
{
	OutputFile *file;
	ArrayOf(ColumnOutput *) columns;
	int64 buffered_rows;
	StringInfoData footer;
	Scratch compressed;
};

static OrcKind
kind_of(const AvroField *field)
{
	switch (field->kind)
	{
		case AVRO_INT:
			return field->is_tiny ? ORC_BYTE : ORC_INT;
		case AVRO_LONG:
			return field->logical_type != NULL ? ORC_TIMESTAMP : ORC_LONG;
		case AVRO_STRING:
			return ORC_STRING;
		case AVRO_BYTES:
			return ORC_BINARY;
		case AVRO_ARRAY:
			return ORC_LIST;
		default:
			return ORC_STRUCT;
	}
}

static ColumnOutput *
add_column(OrcOutput *output, const AvroField *field)
{
	ColumnOutput *column = palloc0(sizeof(ColumnOutput));

	column->field = field;
	column->id = output->columns.count;
	column->kind = kind_of(field);
	for (size_t kind = 0; kind < lengthof(column->streams); kind++)
		initStringInfo(&column->streams[kind].bytes);
	array_push(output->columns, column);
	if (column->kind == ORC_LIST)
		array_push(column->children, add_column(output, field->item));
	for (int i = 0; column->kind == ORC_STRUCT && i < field->record->field_count; i++)
		array_push(column->children, add_column(output, &field->record->fields[i]));
	return column;
}

OrcOutput *
orc_output_open(OutputFile *file, const AvroRecord *type)
{
	OrcOutput *output = palloc0(sizeof(OrcOutput));
	AvroField *root = palloc(sizeof(AvroField));

	*root = (AvroField){.kind = AVRO_RECORD, .record = type};
	output->file = file;
	add_column(output, root);
	initStringInfo(&output->footer);
	scratch_init(&output->compressed);
	output_append(file, bytes_of_string(ORC_MAGIC));
	return output;
}

/* Counts another literal, and returns where to append it. A run's header is minus its length. */
static StringInfo
next_literal(StreamOutput *stream)
{
	if (stream->run_length++ % MAX_LITERALS == 0)
	{
		stream->run_header = stream->bytes.len;
		append_byte(&stream->bytes, 0);
	}
	((uint8 *) stream->bytes.data)[stream->run_header]--;
	return &stream->bytes;
}

static void
add_bit(StreamOutput *stream, bool bit)
{
	if (stream->bit_count == 0)
		append_byte(next_literal(stream), 0);
	((uint8 *) stream->bytes.data)[stream->bytes.len - 1] |= bit << (7 - stream->bit_count);
	stream->bit_count = (stream->bit_count + 1) % 8;
}

static void
add_bytes(ColumnOutput *column, Bytes bytes)
{
	append_varint(next_literal(&column->streams[STREAM_LENGTH]), bytes.size);
	append_bytes(&column->streams[STREAM_DATA].bytes, bytes.data, bytes.size);
}

static void
add_timestamp(ColumnOutput *column, int64 millis)
{
	int64 fraction = (millis % MILLIS_PER_SECOND + MILLIS_PER_SECOND) % MILLIS_PER_SECOND;

	append_zigzag(next_literal(&column->streams[STREAM_DATA]),
				  millis / MILLIS_PER_SECOND - ORC_EPOCH_SECONDS);
	append_varint(next_literal(&column->streams[STREAM_SECONDARY]),
				  orc_encode_nanos(fraction * NANOS_PER_MILLI));
}

static void
add_value(ColumnOutput *column, const void *value)
{
	const IntegerArray *array = value;

	if (column->field->nullable)
	{
		add_bit(&column->streams[STREAM_PRESENT], !avro_holds_null(column->field, value));
		if (avro_holds_null(column->field, value))
			return;
	}
	column->value_count++;
	switch (column->kind)
	{
		case ORC_BYTE:
			append_byte(next_literal(&column->streams[STREAM_DATA]), *(const int64 *) value);
			break;
		case ORC_INT:
		case ORC_LONG:
			append_zigzag(next_literal(&column->streams[STREAM_DATA]), *(const int64 *) value);
			break;
		case ORC_TIMESTAMP:
			add_timestamp(column, *(const int64 *) value);
			break;
		case ORC_STRING:
			add_bytes(column, bytes_of_string(*(const char *const *) value));
			break;
		case ORC_BINARY:
			add_bytes(column, *(const Bytes *) value);
			break;
		case ORC_LIST:
			append_varint(next_literal(&column->streams[STREAM_LENGTH]), array->count);
			for (int i = 0; i < array->count; i++)
				add_value(column->children.items[0], &array->items[i]);
			break;
		default:
			if (column->field->nullable)
				value = *(const void *const *) value;
			array_each(child, column->children)
				add_value(child, (const char *) value + child->field->offset);
			break;
	}
}

/* Returns the size in the file. */
static int64
write_chunks(OrcOutput *output, const StringInfoData *content)
{
	int64 start = output_size(output->file);

	for (size_t done = 0; done < (size_t) content->len; done += CHUNK_LIMIT)
	{
		Bytes plain = bytes_of(content->data + done, Min(content->len - done, CHUNK_LIMIT));
		Bytes compressed = codec_compress_zstd(plain, ZSTD_LEVEL, &output->compressed);
		bool stays_plain = compressed.size >= plain.size;
		Bytes chunk = stays_plain ? plain : compressed;
		uint32 header = chunk.size << 1 | stays_plain;

		output_append(output->file, bytes_of(&header, ORC_CHUNK_HEADER_SIZE));
		output_append(output->file, chunk);
	}
	return output_size(output->file) - start;
}

static void
end_message(StringInfo parent, int number, StringInfo message)
{
	proto_append_bytes(parent, number, bytes_of_buffer(message));
	resetStringInfo(message);
}

/* Java wants a column's streams to be there even when they are empty. */
static bool
has_stream(const ColumnOutput *column, OrcStreamKind stream)
{
	OrcKind kind = column->kind;

	if (stream == STREAM_PRESENT)
		return column->streams[stream].bytes.len > 0;
	if (stream == STREAM_DATA)
		return kind != ORC_LIST && kind != ORC_STRUCT;
	if (stream == STREAM_LENGTH)
		return kind == ORC_LIST || kind == ORC_STRING || kind == ORC_BINARY;
	return stream == STREAM_SECONDARY && kind == ORC_TIMESTAMP;
}

static void
write_stripe(OrcOutput *output)
{
	int64 start = output_size(output->file);
	StringInfo footer = makeStringInfo();
	StringInfo message = makeStringInfo();

	array_each(column, output->columns)
		for (size_t kind = 0; kind < lengthof(column->streams); kind++)
		{
			StreamOutput *stream = &column->streams[kind];

			if (!has_stream(column, kind))
				continue;
			proto_append_integer(message, STREAM_ENTRY_KIND, kind);
			proto_append_integer(message, STREAM_ENTRY_COLUMN, column->id);
			proto_append_integer(message, STREAM_ENTRY_SIZE, write_chunks(output, &stream->bytes));
			end_message(footer, STRIPE_FOOTER_STREAM, message);
			resetStringInfo(&stream->bytes);
			stream->run_length = stream->bit_count = 0;
		}
	for (int id = 0; id < output->columns.count; id++)
	{
		proto_append_integer(message, ENCODING_ENTRY_KIND, ORC_DIRECT);
		end_message(footer, STRIPE_FOOTER_ENCODING, message);
	}

	/* A timestamp here is a wall clock reading, which this zone leaves as it is. */
	proto_append_bytes(footer, STRIPE_FOOTER_ZONE, bytes_of_string("UTC"));

	proto_append_integer(message, STRIPE_OFFSET, start);
	proto_append_integer(message, STRIPE_INDEX_SIZE, 0);
	proto_append_integer(message, STRIPE_DATA_SIZE, output_size(output->file) - start);
	proto_append_integer(message, STRIPE_FOOTER_SIZE, write_chunks(output, footer));
	proto_append_integer(message, STRIPE_ROW_COUNT, output->buffered_rows);
	end_message(&output->footer, FOOTER_STRIPE, message);
	output->buffered_rows = 0;
}

void
orc_output_add(OrcOutput *output, const void *record)
{
	int buffered = 0;

	add_value(output->columns.items[0], record);
	output->buffered_rows++;
	array_each(column, output->columns)
		buffered += column->streams[STREAM_DATA].bytes.len;
	if (buffered >= STRIPE_TARGET_SIZE)
		write_stripe(output);
}

static void
describe_column(const ColumnOutput *column, StringInfo footer)
{
	StringInfo message = makeStringInfo();
	StringInfo ids = makeStringInfo();

	proto_append_integer(message, ORC_TYPE_KIND, column->kind);
	array_each(child, column->children)
	{
		append_varint(ids, child->id);
		if (column->kind == ORC_STRUCT)
			proto_append_bytes(message, ORC_TYPE_CHILD_NAME, bytes_of_string(child->field->name));
	}
	if (ids->len > 0)
		end_message(message, ORC_TYPE_CHILDREN, ids);
	end_message(footer, FOOTER_TYPE, message);
	proto_append_integer(message, STATISTICS_VALUE_COUNT, column->value_count);
	end_message(footer, FOOTER_STATISTICS, message);
}

int64
orc_output_finish(OrcOutput *output)
{
	static const uint8 version[] = {0, 12};
	StringInfo footer = &output->footer;
	StringInfo postscript = makeStringInfo();

	if (output->buffered_rows > 0)
		write_stripe(output);
	proto_append_integer(footer, FOOTER_HEADER_SIZE, strlen(ORC_MAGIC));
	proto_append_integer(footer, FOOTER_CONTENT_SIZE, output_size(output->file));
	proto_append_integer(footer, FOOTER_ROW_COUNT, output->columns.items[0]->value_count);
	proto_append_integer(footer, FOOTER_INDEX_STRIDE, 0);
	array_each(column, output->columns)
		describe_column(column, footer);

	proto_append_integer(postscript, POSTSCRIPT_FOOTER_SIZE, write_chunks(output, footer));
	proto_append_integer(postscript, POSTSCRIPT_COMPRESSION, ORC_ZSTD);
	proto_append_integer(postscript, POSTSCRIPT_CHUNK_LIMIT, CHUNK_LIMIT);
	proto_append_bytes(postscript, POSTSCRIPT_VERSION, bytes_of(version, sizeof(version)));
	proto_append_integer(postscript, POSTSCRIPT_STATISTICS_SIZE, 0);
	proto_append_integer(postscript, POSTSCRIPT_WRITER_VERSION, WRITER_VERSION);
	proto_append_bytes(postscript, POSTSCRIPT_MAGIC, bytes_of_string(ORC_MAGIC));
	append_byte(postscript, postscript->len);
	output_append(output->file, bytes_of_buffer(postscript));
	output_finish(output->file);
	return output_size(output->file);
}
