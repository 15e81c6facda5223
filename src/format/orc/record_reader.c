#include "format/orc/record_reader.h"

#include "base/file_limits.h"
#include "format/orc/column.h"
#include "vector/nested.h"

/* Every field of a manifest is decoded, known or not. Java writes only some fifty. */
#define MAX_MANIFEST_FIELDS 500

bool
begins_as_orc(Bytes content)
{
	return bytes_equal(bytes_of(content.data, Min(content.size, strlen(ORC_MAGIC))),
					   bytes_of_string(ORC_MAGIC));
}

static AvroSchema *
schema_of_kind(AvroKind kind)
{
	AvroSchema *schema = palloc0(sizeof(AvroSchema));

	schema->kind = kind;
	return schema;
}

/* Returns AVRO_NULL for a kind that no known field has. Such a field is named, but not read. */
static AvroKind
choose_type(OrcKind kind, DataType *type)
{
	switch (kind)
	{
		case ORC_BYTE:
		case ORC_SHORT:
		case ORC_INT:
		case ORC_LONG:
			*type = type_parse("BIGINT");
			return AVRO_LONG;
		case ORC_TIMESTAMP:
			*type = type_parse("TIMESTAMP(3)");
			return AVRO_LONG;
		case ORC_STRING:
		case ORC_VARCHAR:
			*type = type_parse("STRING");
			return AVRO_STRING;
		case ORC_BINARY:
			*type = type_parse("BYTES");
			return AVRO_BYTES;
		case ORC_LIST:
			*type = (DataType){.kind = TYPE_ARRAY, .layout = LAYOUT_BYTES, .name = "ARRAY"};
			return AVRO_ARRAY;
		case ORC_STRUCT:
			*type = (DataType){.kind = TYPE_ROW, .layout = LAYOUT_BYTES, .name = "ROW"};
			return AVRO_RECORD;
		default:
			return AVRO_NULL;
	}
}

/* Any column may hold NULL, so each becomes a union with null. */
static AvroSchema *
describe(const OrcType *column, DataType *type, const Origin *origin)
{
	AvroSchema *value = schema_of_kind(choose_type(column->kind, type));
	AvroSchema *either = schema_of_kind(AVRO_UNION);

	limit_count(column->depth, MAX_TYPE_DEPTH, "a type", "levels", origin);
	for (int i = 0; value->kind != AVRO_NULL && i < column->children.count; i++)
	{
		DataType *member_type = palloc(sizeof(DataType));
		AvroSchema *member = describe(column->children.items[i], member_type, origin);

		array_push(value->children, member);
		if (member->kind != AVRO_NULL)
			array_push(type->members, (TypeMember){-1, member->field_name, member_type});
		else if (value->kind == AVRO_ARRAY)
			value->kind = AVRO_NULL;
	}
	value->field_name = either->field_name = column->name;
	array_push(either->children, schema_of_kind(AVRO_NULL));
	array_push(either->children, value);
	return value->kind == AVRO_NULL ? value : either;
}

OrcRecords *
orc_records_open(InputFile *input, TimeZone *writer_zone)
{
	OrcRecords *reader = palloc0(sizeof(OrcRecords));
	OrcFile *file = orc_file_open(input);
	DataType *type = palloc(sizeof(DataType));
	FormatOptions *options = palloc(sizeof(FormatOptions));

	*options = (FormatOptions){.writer_zone = writer_zone};
	limit_count(file->type_count, MAX_MANIFEST_FIELDS, "a manifest", "fields", input_origin(input));
	reader->schema = describe(&file->types[0], type, input_origin(input));
	reader->type = type;
	reader->origin = input_origin(input);
	reader->rows = orc_column_open(file, &file->types[0], type, options);
	reader->row_count = file->row_count;
	initStringInfo(&reader->block);
	return reader;
}

static void
encode(OrcRecords *reader, const DataType *type, Value value)
{
	StringInfo out = &reader->block;
	Cursor items;

	append_zigzag(out, !value.is_null);
	if (value.is_null)
		return;
	if (!type_is_nested(type))
	{
		if (type->layout == LAYOUT_BYTES)
			append_sized(out, value.bytes);
		else
			append_zigzag(out, value.integer);
		return;
	}

	/* Each item of an array is a block of its own, which spares counting them. */
	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	for (items = cursor_over(value.bytes, reader->origin); cursor_remaining(&items) > 0;)
	{
		if (type->kind == TYPE_ARRAY)
			append_zigzag(out, 1);
		array_each(member, type->members)
			encode(reader, member.type, nested_next(&items, member.type->layout));
	}
	if (type->kind == TYPE_ARRAY)
		append_zigzag(out, 0);
}

bool
orc_records_next_block(OrcRecords *reader, Cursor *records, int64 *record_count)
{
	Selection selection;
	Vector rows;

	if (reader->position == reader->row_count)
		return false;
	*record_count = reader->rows->span(reader->rows, reader->position);
	for (selection.count = 0; selection.count < Min(*record_count, BATCH_ROWS); selection.count++)
		selection.rows[selection.count] = (RowNumber) selection.count;
	*record_count = selection.count;
	reader->rows->read(reader->rows, reader->position, selection.count, &selection, &rows);
	reader->position += selection.count;

	resetStringInfo(&reader->block);
	for (int row = 0; row < selection.count; row++)
		encode(reader, reader->type, vector_value(&rows, row));
	*records = cursor_over(bytes_of_buffer(&reader->block), reader->origin);
	return true;
}
