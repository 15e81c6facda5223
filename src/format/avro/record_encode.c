/* Encodes structs as Avro records, and describes them as Java's AvroSchemaConverter would. */
#include "format/avro/record.h"

#include "base/json.h"

bool
avro_holds_null(const AvroField *field, const void *value)
{
	if (field->kind == AVRO_INT || field->kind == AVRO_LONG)
		return *(const int64 *) value == NULL_INTEGER;

	/* Each of the other C types begins with its pointer. */
	return *(const void *const *) value == NULL;
}

static void
encode_value(const AvroField *field, const void *value, StringInfo out)
{
	const IntegerArray *array = value;

	if (field->nullable)
	{
		append_zigzag(out, !avro_holds_null(field, value));
		if (avro_holds_null(field, value))
			return;
	}
	switch (field->kind)
	{
		case AVRO_INT:
		case AVRO_LONG:
			append_zigzag(out, *(const int64 *) value);
			break;
		case AVRO_BYTES:
			append_sized(out, *(const Bytes *) value);
			break;
		case AVRO_STRING:
			append_sized(out, bytes_of_string(*(const char *const *) value));
			break;
		case AVRO_ARRAY:
			if (array->count > 0)
				append_zigzag(out, array->count);
			for (int i = 0; i < array->count; i++)
				encode_value(field->item, &array->items[i], out);
			append_zigzag(out, 0);
			break;
		default:
			avro_encode(field->record, field->nullable ? *(const void *const *) value : value, out);
			break;
	}
}

void
avro_encode(const AvroRecord *record, const void *value, StringInfo out)
{
	for (int i = 0; i < record->field_count; i++)
		encode_value(&record->fields[i], (const char *) value + record->fields[i].offset, out);
}

static json_t *describe_record(const AvroRecord *record, const char *name);

static json_t *
describe_value(const AvroField *field, const char *record_name)
{
	json_t *type;

	if (field->kind == AVRO_RECORD)
		type = describe_record(field->record, record_name);
	else if (field->kind == AVRO_ARRAY)
		type = document_build("{s:s, s:O}", "type", "array", "items",
							  describe_value(field->item, record_name));
	else if (field->logical_type != NULL)
		type = document_build("{s:s, s:s}", "type", avro_kind_names[field->kind], "logicalType",
							  field->logical_type);
	else
		type = document_build("s", avro_kind_names[field->kind]);

	/* Null must come first: Java takes branch 0 for null without looking at the schema. */
	return field->nullable ? document_build("[s, O]", "null", type) : type;
}

static json_t *
describe_record(const AvroRecord *record, const char *name)
{
	json_t *fields = document_build("[]");

	for (int i = 0; i < record->field_count; i++)
	{
		const AvroField *field = &record->fields[i];
		json_t *type = describe_value(field, psprintf("%s_%s", name, field->name));

		document_append(
			fields,
			field->nullable
				? document_build("{s:s, s:O, s:n}", "name", field->name, "type", type, "default")
				: document_build("{s:s, s:O}", "name", field->name, "type", type));
	}
	return document_build("{s:s, s:s, s:s, s:O}", "type", "record", "name", name, "namespace",
						  "org.apache.paimon.avro.generated", "fields", fields);
}

Bytes
avro_schema_text(const AvroRecord *record)
{
	return document_text(describe_record(record, "record"), false);
}
