#include "format/variant.h"

#include "format/variant_layout.h"

static uint32
take_unsigned(Cursor *cursor, int size)
{
	uint32 number = 0;

	memcpy(&number, cursor_take(cursor, size).data, size);
	return number;
}

static uint32
unsigned_at(Cursor list, uint32 index, int size)
{
	cursor_take(&list, (uint64) index * size);
	return take_unsigned(&list, size);
}

static int128
take_signed(Cursor *cursor, int size)
{
	const uint8 *data = cursor_take(cursor, size).data;
	int128 number = data[size - 1] >= 0x80 ? -1 : 0;

	memcpy(&number, data, size);
	return number;
}

static double
take_real(Cursor *cursor, int size)
{
	const uint8 *data = cursor_take(cursor, size).data;
	float single;
	double number;

	memcpy(size == sizeof(float) ? (void *) &single : (void *) &number, data, size);
	return size == sizeof(float) ? single : number;
}

VariantNames
variant_names(Cursor metadata)
{
	uint8 header = cursor_byte(&metadata);
	VariantNames names = {.offset_size = (header >> 6) + 1};

	if ((header & 0x0F) != METADATA_VERSION)
		fail_unsupported_file(metadata.origin, "version %d of the VARIANT encoding", header & 0x0F);
	names.count = take_unsigned(&metadata, names.offset_size);
	names.offsets = cursor_split(&metadata, ((uint64) names.count + 1) * names.offset_size);
	names.text = metadata;
	return names;
}

static Variant
string_variant(Bytes text)
{
	return (Variant){.type = {TYPE_VARCHAR, LAYOUT_BYTES}, .value.bytes = text};
}

static Bytes
uuid_text(const uint8 *uuid)
{
	StringInfo text = makeStringInfo();

	for (int i = 0; i < UUID_SIZE; i++)
		appendStringInfo(text, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", uuid[i]);
	return bytes_of_buffer(text);
}

static Variant
parse_primitive(Cursor *input, Primitive primitive)
{
	const PrimitiveForm *form;
	Variant scalar;

	if (primitive == PRIMITIVE_UUID)
		return string_variant(uuid_text(cursor_take(input, UUID_SIZE).data));
	if (primitive >= lengthof(primitive_forms))
		fail_unsupported_file(input->origin, "the VARIANT value type %d", primitive);
	form = &primitive_forms[primitive];
	scalar = (Variant){.type = {form->kind, form->layout, .scale = form->scale}};
	if (form->kind == TYPE_DECIMAL)
		scalar.type.scale = cursor_byte(input);
	if (scalar.type.scale > MAX_DECIMAL_DIGITS)
		fail_damaged(input->origin, "a decimal in a VARIANT has the scale %d", scalar.type.scale);

	if (form->kind == TYPE_BOOLEAN)
		scalar.value =
			(Value){.integer = primitive == PRIMITIVE_TRUE, .is_null = primitive == PRIMITIVE_NULL};
	else if (form->layout == LAYOUT_BYTES)
		scalar.value.bytes = cursor_take(input, take_unsigned(input, form->size));
	else if (form->layout == LAYOUT_REAL)
		scalar.value.real = take_real(input, form->size);
	else
		scalar.value = value_of_number(form->layout, take_signed(input, form->size));
	return scalar;
}

static Variant
take_variant(Cursor *value)
{
	uint8 header = cursor_byte(value);
	BasicType basic = header & 3;
	int details = header >> 2;
	bool is_large = (details & (basic == BASIC_OBJECT ? 0x10 : 0x04)) != 0;
	Variant container = {.kind = basic == BASIC_OBJECT ? VARIANT_OBJECT : VARIANT_ARRAY,
						 .id_size = basic == BASIC_OBJECT ? (details >> 2 & 3) + 1 : 0,
						 .offset_size = (details & 3) + 1};

	if (basic == BASIC_PRIMITIVE)
		return parse_primitive(value, details);
	if (basic == BASIC_SHORT_STRING)
		return string_variant(cursor_take(value, details));
	container.count = take_unsigned(value, is_large ? 4 : 1);
	container.ids = cursor_split(value, (uint64) container.count * container.id_size);
	container.offsets = cursor_split(value, ((uint64) container.count + 1) * container.offset_size);
	container.members =
		cursor_split(value, unsigned_at(container.offsets, container.count, container.offset_size));
	return container;
}

Variant
variant_parse(Cursor value)
{
	const uint8 *start = value.next;
	Variant variant = take_variant(&value);

	variant.encoded = bytes_of(start, value.next - start);
	return variant;
}

Cursor
variant_member(const Variant *container, uint32 index)
{
	Cursor member = container->members;

	cursor_take(&member, unsigned_at(container->offsets, index, container->offset_size));
	return member;
}

Bytes
variant_member_name(const Variant *object, uint32 index, const VariantNames *names)
{
	return variant_name(names, unsigned_at(object->ids, index, object->id_size));
}

Bytes
variant_name(const VariantNames *names, uint32 id)
{
	uint32 start = unsigned_at(names->offsets, id, names->offset_size);
	Cursor text = names->text;

	cursor_take(&text, start);
	return cursor_take(&text,
					   (uint64) unsigned_at(names->offsets, id + 1, names->offset_size) - start);
}
