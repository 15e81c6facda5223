/* Decodes Avro records into structs. */
#include "format/avro/record.h"

#include "base/file_limits.h"

/* How one value of the file is decoded. */
struct AvroDecoder
{
	const AvroSchema *written;
	const AvroField *field;			   /* NULL if the value is skipped */
	ArrayOf(AvroDecoder *) children;   /* one for each written field, or for an array's items */
	ArrayOf(const AvroField *) absent; /* our fields that the written record lacks */
	const char *unknown_field;
};

static AvroDecoder *match_value(const AvroSchema *written, const AvroField *field,
								const Origin *origin);

static bool
is_integer(AvroKind kind)
{
	return kind == AVRO_INT || kind == AVRO_LONG;
}

static void
add_child(AvroDecoder *decoder, AvroDecoder *child)
{
	array_push(decoder->children, child);
	if (decoder->unknown_field == NULL)
		decoder->unknown_field = child->unknown_field;
}

static void
match_fields(AvroDecoder *decoder, const AvroSchema *written, const AvroRecord *record,
			 const Origin *origin)
{
	bool *present = palloc0(record->field_count * sizeof(bool));

	array_each(child, written->children)
	{
		const AvroField *field = NULL;

		for (int i = 0; i < record->field_count && field == NULL; i++)
			if (strcmp(child->field_name, record->fields[i].name) == 0)
			{
				field = &record->fields[i];
				present[i] = true;
			}
		add_child(decoder, match_value(child, field, origin));
	}
	for (int i = 0; i < record->field_count; i++)
	{
		if (present[i])
			continue;
		if (!record->fields[i].nullable)
			fail_damaged(origin, "field \"%s\" is missing", record->fields[i].name);
		array_push(decoder->absent, &record->fields[i]);
	}
}

static AvroDecoder *
match_value(const AvroSchema *written, const AvroField *field, const Origin *origin)
{
	AvroDecoder *decoder = palloc0(sizeof(AvroDecoder));
	const AvroSchema *value = avro_without_null(written);

	decoder->written = written;
	decoder->field = field;
	if (field == NULL)
		decoder->unknown_field = written->field_name;
	else if (value == NULL ||
			 (value->kind != field->kind && !(is_integer(value->kind) && is_integer(field->kind))))
		fail_damaged(origin, "field \"%s\" is not of the Avro type %s", field->name,
					 avro_kind_names[field->kind]);
	else if (field->kind == AVRO_RECORD)
		match_fields(decoder, value, field->record, origin);
	else if (field->kind == AVRO_ARRAY)
		add_child(decoder, match_value(value->children.items[0], field->item, origin));
	return decoder;
}

AvroDecoder *
avro_decoder_create(const AvroSchema *written, const AvroRecord *record, const Origin *origin)
{
	AvroField *root = palloc(sizeof(AvroField));

	*root = (AvroField){.name = "record", .kind = AVRO_RECORD, .record = record};
	return match_value(written, root, origin);
}

const char *
avro_decoder_unknown_field(const AvroDecoder *decoder)
{
	return decoder->unknown_field;
}

static inline void
store_null(const AvroField *field, void *out)
{
	if (is_integer(field->kind))
		*(int64 *) out = NULL_INTEGER;
	else if (field->kind == AVRO_BYTES)
		*(Bytes *) out = bytes_of(NULL, 0);
	else if (field->kind == AVRO_ARRAY)
		*(IntegerArray *) out = (IntegerArray){0};
	else
		*(void **) out = NULL;
}

static void
decode_record(const AvroDecoder *decoder, Cursor *cursor, char *out)
{
	array_each(field, decoder->absent)
		store_null(field, out + field->offset);
	array_each(child, decoder->children)
	{
		if (child->field != NULL)
			avro_decode(child, cursor, out + child->field->offset);
		else
			avro_skip(child->written, cursor);
	}
}

static void
decode_array(const AvroDecoder *decoder, Cursor *cursor, IntegerArray *out)
{
	*out = (IntegerArray) EMPTY_ARRAY;
	for (int64 count; (count = avro_next_item_count(cursor)) > 0;)
		for (; count > 0; count--)
		{
			CHECK_FOR_INTERRUPTS();
			limit_items(out->count + 1, cursor->origin);
			array_push(*out, 0);
			avro_decode(decoder->children.items[0], cursor, &array_last(*out));
		}
}

void
avro_decode(const AvroDecoder *decoder, Cursor *cursor, void *out)
{
	const AvroField *field = decoder->field;
	Bytes text;

	if (avro_choose_branch(decoder->written, cursor)->kind == AVRO_NULL)
	{
		if (!field->nullable)
			fail_damaged(cursor->origin, "field \"%s\" is null", field->name);
		store_null(field, out);
		return;
	}
	switch (field->kind)
	{
		case AVRO_INT:
			*(int64 *) out = cursor_zigzag(cursor);
			if (*(int64 *) out != (int32) * (int64 *) out)
				fail_damaged(cursor->origin, "field \"%s\" is out of range", field->name);
			break;
		case AVRO_LONG:
			*(int64 *) out = cursor_zigzag(cursor);
			break;
		case AVRO_BYTES:
			*(Bytes *) out = cursor_sized(cursor);
			break;
		case AVRO_STRING:
			text = cursor_sized(cursor);
			if (!bytes_are_text(text))
				fail_damaged(cursor->origin, "field \"%s\" is not valid UTF-8", field->name);
			*(const uint8 **) out = bytes_copy(text).data;
			break;
		case AVRO_ARRAY:
			decode_array(decoder, cursor, out);
			break;
		default:
			if (field->nullable)
				out = *(void **) out = palloc0(field->record->size);
			decode_record(decoder, cursor, out);
			break;
	}
}
