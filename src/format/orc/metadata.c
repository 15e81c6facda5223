#include "format/orc/metadata.h"

#include "base/file_limits.h"
#include "format/orc/protobuf.h"

#define MAX_POSTSCRIPT_SIZE 255
#define DEFAULT_CHUNK_LIMIT (UINT64CONST(256) * 1024)
#define MAX_CHUNK_LIMIT (UINT64CONST(1) << 23) /* what a chunk's header can count */
#define MAX_ROWS (INT64CONST(1) << 60)

static MessageArray
repeated_field(Bytes message, uint64 number, const Origin *origin)
{
	Cursor cursor = cursor_over(message, origin);
	MessageArray found = {0};

	for (ProtoField field; proto_next(&cursor, &field);)
		if (field.number == number)
			array_push(found, field.bytes);
	return found;
}

static Codec
codec_of(uint64 compression, const Origin *origin)
{
	static const Codec codecs[] = {
		[ORC_UNCOMPRESSED] = CODEC_NONE, [ORC_ZLIB] = CODEC_DEFLATE, [ORC_SNAPPY] = CODEC_SNAPPY,
		[ORC_LZO] = CODEC_LZO,			 [ORC_LZ4] = CODEC_LZ4,		 [ORC_ZSTD] = CODEC_ZSTD};

	if (compression >= lengthof(codecs))
		fail_unsupported_file(origin, "the ORC codec " UINT64_FORMAT, compression);
	return codecs[compression];
}

/* Takes size bytes off the front of a range. */
static FileRange
take_range(FileRange *rest, uint64 size, const Origin *origin)
{
	FileRange taken = {rest->offset, (int64) size};

	if (size > (uint64) rest->size)
		fail_damaged(origin, "it claims " UINT64_FORMAT " bytes where there are " INT64_FORMAT,
					 size, rest->size);
	rest->offset += taken.size;
	rest->size -= taken.size;
	return taken;
}

static FileRange
take_range_from_end(FileRange *rest, uint64 size, const Origin *origin)
{
	FileRange taken = take_range(rest, size, origin);

	rest->offset = taken.offset;
	taken.offset += rest->size;
	return taken;
}

/*
 * Returns where the footer is, and leaves in *rest what comes before the statistics. The file's
 * last byte is the size of the postscript, which is never compressed.
 */
static FileRange
read_postscript(OrcFile *file, FileRange *rest)
{
	const Origin *origin = file->source.origin;
	int64 tail_size = Min(rest->size, MAX_POSTSCRIPT_SIZE + 1);
	Scratch scratch;
	Bytes text;
	size_t size;
	ProtoField version;
	uint64 limit;
	FileRange footer;

	scratch_init(&scratch);
	text = input_read(file->source.file, rest->size - tail_size, tail_size, &scratch);
	size = text.size > 0 ? text.data[text.size - 1] : 0;
	take_range_from_end(rest, size + 1, origin);
	text = bytes_of(text.data + text.size - 1 - size, size);

	/* The first writers put the magic only at the start. */
	if (!bytes_equal(proto_find(text, POSTSCRIPT_MAGIC, origin).bytes, bytes_of_string(ORC_MAGIC)))
	{
		Scratch head;

		scratch_init(&head);
		if (!bytes_equal(input_read(file->source.file, 0, strlen(ORC_MAGIC), &head),
						 bytes_of_string(ORC_MAGIC)))
			fail_damaged(origin, "it does not end as an ORC file does");
	}
	version = proto_find(text, POSTSCRIPT_VERSION, origin);
	if (version.integer != 0 || (version.bytes.size > 0 && version.bytes.data[0] != 0))
		fail_unsupported_file(origin, "a version of the ORC format after 0.12");
	file->source.codec = codec_of(proto_find(text, POSTSCRIPT_COMPRESSION, origin).integer, origin);
	limit = proto_find(text, POSTSCRIPT_CHUNK_LIMIT, origin).integer;
	file->source.chunk_limit = limit == 0 ? DEFAULT_CHUNK_LIMIT : Min(limit, MAX_CHUNK_LIMIT);
	file->writer_version = proto_find(text, POSTSCRIPT_WRITER_VERSION, origin).integer;
	footer =
		take_range_from_end(rest, proto_find(text, POSTSCRIPT_FOOTER_SIZE, origin).integer, origin);
	file->statistics_range = take_range_from_end(
		rest, proto_find(text, POSTSCRIPT_STATISTICS_SIZE, origin).integer, origin);
	return footer;
}

/* A child comes after its parent and has no other, so the types form a tree. */
static void
adopt(OrcFile *file, OrcType *parent, uint64 id)
{
	if (id <= (uint64) parent->id || id >= (uint64) file->type_count ||
		file->types[id].name != NULL)
		fail_damaged(file->source.origin, "its types do not form a tree");
	file->types[id].id = (int) id;
	file->types[id].name = parent->name;
	file->types[id].depth = parent->depth + 1;
	limit_schema(0, parent->depth + 1, file->source.origin);
	array_push(parent->children, &file->types[id]);
}

static void
parse_type(OrcFile *file, OrcType *type, Bytes message)
{
	const Origin *origin = file->source.origin;
	Cursor cursor = cursor_over(message, origin);
	StringArray names = {0};

	if (type->name == NULL)
		type->name = "";
	for (ProtoField field; proto_next(&cursor, &field);)
	{
		if (field.number == ORC_TYPE_KIND)
			type->kind = Min(field.integer, ORC_UNKNOWN_KIND);
		else if (field.number == ORC_TYPE_CHILD_NAME)
			array_push(names, bytes_are_text(field.bytes)
								  ? (const char *) bytes_copy(field.bytes).data
								  : "");
		else if (field.number == ORC_TYPE_CHILDREN && field.bytes.data == NULL)
			adopt(file, type, field.integer);
		else if (field.number == ORC_TYPE_CHILDREN)
			for (Cursor ids = cursor_over(field.bytes, origin); cursor_remaining(&ids) > 0;)
				adopt(file, type, cursor_varint(&ids));
	}
	if (type->kind != ORC_UNION && type->kind != ORC_UNKNOWN_KIND &&
		type->children.count != (type->kind == ORC_STRUCT ? names.count
								 : type->kind == ORC_MAP  ? 2
														  : type->kind == ORC_LIST))
		fail_damaged(origin, "its type %d has the wrong number of members", type->id);
	if (type->kind == ORC_STRUCT)
		for (int i = 0; i < names.count; i++)
			file->types[type->children.items[i]->id].name = names.items[i];
}

static void
parse_types(OrcFile *file, Bytes footer)
{
	const Origin *origin = file->source.origin;
	MessageArray types = repeated_field(footer, FOOTER_TYPE, origin);
	MessageArray statistics = repeated_field(footer, FOOTER_STATISTICS, origin);

	if (types.count == 0)
		fail_damaged(origin, "its footer has no types");
	limit_schema(types.count - 1, 0, origin);
	file->type_count = types.count;
	file->types = palloc0(types.count * sizeof(OrcType));
	for (int id = 0; id < types.count; id++)
	{
		file->types[id].id = id;
		if (statistics.count == types.count)
			file->types[id].statistics = statistics.items[id];
		parse_type(file, &file->types[id], types.items[id]);
	}
	if (file->types[0].kind != ORC_STRUCT)
		fail_unsupported_file(origin, "an ORC file whose rows are not structs");
}

static void
parse_stripe(OrcFile *file, Bytes message, FileRange content)
{
	const Origin *origin = file->source.origin;
	uint64 row_count = proto_find(message, STRIPE_ROW_COUNT, origin).integer;
	OrcStripe stripe = {.first_row = file->row_count};

	if (row_count > (uint64) (MAX_ROWS - file->row_count))
		fail_damaged(origin, "a stripe claims " UINT64_FORMAT " rows", row_count);
	take_range(&content, proto_find(message, STRIPE_OFFSET, origin).integer, origin);
	stripe.streams =
		take_range(&content, proto_find(message, STRIPE_INDEX_SIZE, origin).integer, origin);
	stripe.streams.size +=
		take_range(&content, proto_find(message, STRIPE_DATA_SIZE, origin).integer, origin).size;
	stripe.footer =
		take_range(&content, proto_find(message, STRIPE_FOOTER_SIZE, origin).integer, origin);
	stripe.end_row = file->row_count += (int64) row_count;
	array_push(file->stripes, stripe);
}

OrcFile *
orc_file_open(InputFile *input)
{
	const Origin *origin = input_origin(input);
	OrcFile *file = palloc0(sizeof(OrcFile));
	FileRange content = {0, input_size(input)};
	FileRange footer_range;
	Bytes footer;
	MessageArray stripes;

	file->source = (OrcSource){.file = input, .origin = origin, .stored = palloc(sizeof(Scratch))};
	scratch_init(file->source.stored);
	file->context = CurrentMemoryContext;
	file->stripe_context = context_create("ORC stripe footer");
	footer_range = read_postscript(file, &content);
	footer = orc_read_metadata(&file->source, footer_range);
	if (proto_find(footer, FOOTER_ENCRYPTION, origin).bytes.size > 0)
		fail_unsupported_file(origin, "ORC encryption");
	parse_types(file, footer);
	stripes = repeated_field(footer, FOOTER_STRIPE, origin);
	array_each(stripe, stripes)
		parse_stripe(file, stripe, content);
	if (proto_find(footer, FOOTER_ROW_COUNT, origin).integer != (uint64) file->row_count)
		fail_damaged(origin, "its stripes do not add up to its number of rows");
	file->index_stride = (uint32) proto_find(footer, FOOTER_INDEX_STRIDE, origin).integer;
	return file;
}

StringArray
orc_member_names(const OrcType *parent)
{
	StringArray names = {0};

	array_each(child, parent->children)
		array_push(names, child->name);
	return names;
}

const OrcStripe *
orc_find_stripe(const OrcFile *file, int64 row)
{
	int low = 0;
	int high = file->stripes.count - 1;

	Assert(row >= 0 && row < file->row_count);
	while (low < high)
	{
		int middle = low + (high - low) / 2;

		if (file->stripes.items[middle].end_row <= row)
			low = middle + 1;
		else
			high = middle;
	}
	return &file->stripes.items[low];
}

/* Streams lie one after another, in the order in which they are listed. */
static void
parse_stripe_footer(OrcFile *file, Bytes message, FileRange streams)
{
	const Origin *origin = file->source.origin;
	OrcChunk *chunks = palloc0(file->type_count * sizeof(OrcChunk));
	Cursor cursor = cursor_over(message, origin);
	int encoded = 0;

	file->stripe_footer = (OrcStripeFooter){chunks, ""};
	for (ProtoField field; proto_next(&cursor, &field);)
	{
		if (field.number == STRIPE_FOOTER_STREAM)
		{
			uint64 kind = proto_find(field.bytes, STREAM_ENTRY_KIND, origin).integer;
			uint64 column = proto_find(field.bytes, STREAM_ENTRY_COLUMN, origin).integer;
			FileRange range = take_range(
				&streams, proto_find(field.bytes, STREAM_ENTRY_SIZE, origin).integer, origin);

			if (column >= (uint64) file->type_count)
				fail_damaged(origin, "a stream belongs to no column");
			if (kind < STREAM_KINDS)
				chunks[column].streams[kind] = range;
		}
		else if (field.number == STRIPE_FOOTER_ENCODING && encoded < file->type_count)
		{
			uint64 kind = proto_find(field.bytes, ENCODING_ENTRY_KIND, origin).integer;

			if (kind > ORC_DICTIONARY_V2)
				fail_unsupported_file(origin, "the ORC encoding " UINT64_FORMAT, kind);
			chunks[encoded].encoding = kind;
			chunks[encoded++].dictionary_size =
				proto_find(field.bytes, ENCODING_ENTRY_DICTIONARY_SIZE, origin).integer;
		}
		else if (field.number == STRIPE_FOOTER_ZONE)
		{
			if (!bytes_are_text(field.bytes))
				fail_damaged(origin, "the name of its time zone is not valid UTF-8");
			file->stripe_footer.zone = (const char *) bytes_copy(field.bytes).data;
		}
	}
	if (encoded < file->type_count)
		fail_damaged(origin, "a stripe lacks the encoding of a column");
}

const OrcStripeFooter *
orc_stripe_footer(OrcFile *file, const OrcStripe *stripe)
{
	if (file->described_stripe != stripe)
	{
		MemoryContext caller = MemoryContextSwitchTo(file->stripe_context);

		file->described_stripe = NULL;
		MemoryContextReset(file->stripe_context);
		parse_stripe_footer(file, orc_read_metadata(&file->source, stripe->footer),
							stripe->streams);
		file->described_stripe = stripe;
		MemoryContextSwitchTo(caller);
	}
	return &file->stripe_footer;
}

/* The statistics of the file, of a stripe, and the row index are each a list in field 1. */
Bytes
orc_stripe_statistics(OrcFile *file, const OrcStripe *stripe, const OrcType *column)
{
	const Origin *origin = file->source.origin;
	Cursor cursor;
	int id = 0;

	if (file->statistics_range.size > 0)
	{
		MemoryContext caller = MemoryContextSwitchTo(file->context);

		file->stripe_statistics =
			repeated_field(orc_read_metadata(&file->source, file->statistics_range), 1, origin);
		file->statistics_range.size = 0;
		MemoryContextSwitchTo(caller);
	}
	if (file->stripe_statistics.count != file->stripes.count)
		return bytes_of(NULL, 0);
	cursor = cursor_over(file->stripe_statistics.items[stripe - file->stripes.items], origin);
	for (ProtoField field; proto_next(&cursor, &field);)
		if (field.number == 1 && id++ == column->id)
			return field.bytes;
	return bytes_of(NULL, 0);
}

MessageArray
orc_read_row_index(OrcFile *file, const OrcStripe *stripe, const OrcType *column)
{
	FileRange range = orc_stripe_footer(file, stripe)->chunks[column->id].streams[STREAM_ROW_INDEX];
	MessageArray entries;

	if (file->index_stride == 0)
		return (MessageArray){0};
	entries = repeated_field(orc_read_metadata(&file->source, range), 1, file->source.origin);
	if (entries.count != (stripe->end_row - stripe->first_row - 1) / file->index_stride + 1)
		return (MessageArray){0};
	return entries;
}
