#include "format/variant_builder.h"

#include "format/variant_layout.h"
#include "vector/nested.h"

#define MAX_SHORT_STRING 63

void
variant_builder_init(VariantBuilder *builder)
{
	*builder = (VariantBuilder){0};
	initStringInfo(&builder->value);
}

static uint32
add_name(VariantBuilder *builder, Bytes name)
{
	uint32 *id = palloc(sizeof(uint32));

	if (builder->ids == NULL)
		builder->ids = map_create();
	CHECK_FOR_INTERRUPTS();
	*id = builder->names.count;
	array_push(builder->names, name);
	map_put(builder->ids, name, id);
	return *id;
}

static uint32
name_id(VariantBuilder *builder, Bytes name)
{
	const uint32 *id = builder->ids != NULL ? map_get(builder->ids, name) : NULL;

	return id != NULL ? *id : add_name(builder, name);
}

void
variant_adopt_names(VariantBuilder *builder, const VariantNames *names)
{
	for (uint32 id = 0; id < names->count; id++)
		add_name(builder, variant_name(names, id));
}

static Primitive
number_primitive(const DataType *type, int128 number)
{
	int128 size = number < 0 ? -number : number;

	if (type->kind != TYPE_DECIMAL)
		return number == (int8) number	  ? PRIMITIVE_INT8
			   : number == (int16) number ? PRIMITIVE_INT16
			   : number == (int32) number ? PRIMITIVE_INT32
										  : PRIMITIVE_INT64;
	return type->scale <= 9 && size < power_of_ten(9)	  ? PRIMITIVE_DECIMAL4
		   : type->scale <= 18 && size < power_of_ten(18) ? PRIMITIVE_DECIMAL8
														  : PRIMITIVE_DECIMAL16;
}

static Primitive
choose_primitive(const DataType *type, const Value *value)
{
	Primitive primitive = PRIMITIVE_DOUBLE;

	if (value->is_null)
		return PRIMITIVE_NULL;
	if (type->kind == TYPE_BOOLEAN)
		return value->integer != 0 ? PRIMITIVE_TRUE : PRIMITIVE_FALSE;
	if (type_is_integer(type) || type->kind == TYPE_DECIMAL)
		return number_primitive(type, value_number(type->layout, value));
	while (primitive < PRIMITIVE_STRING && primitive_forms[primitive].kind != type->kind)
		primitive++;
	return primitive;
}

void
variant_append_scalar(VariantBuilder *builder, const DataType *type, Value value)
{
	StringInfo out = &builder->value;
	Primitive primitive = choose_primitive(type, &value);
	int size = primitive_forms[primitive].size;
	bool is_short = primitive == PRIMITIVE_STRING && value.bytes.size <= MAX_SHORT_STRING;

	append_byte(out, is_short ? value.bytes.size << 2 | BASIC_SHORT_STRING
							  : primitive << 2 | BASIC_PRIMITIVE);
	if (size == 0)
		return;
	if (type->kind == TYPE_DECIMAL)
		append_byte(out, type->scale);
	if (type->layout == LAYOUT_BYTES)
	{
		if (!is_short)
			append_le32(out, value.bytes.size);
		append_bytes(out, value.bytes.data, value.bytes.size);
	}
	else if (type->kind == TYPE_FLOAT)
		append_bytes(out, &(float){(float) value.real}, size);
	else
		append_bytes(out, &(int128){value_number(type->layout, &value)}, size);
}

static int
bytes_needed(uint32 number)
{
	return pg_leftmost_one_pos32(number | 1) / BITS_PER_BYTE + 1;
}

static void
append_unsigned(StringInfo out, uint32 number, int size)
{
	append_bytes(out, &number, size);
}

static int
by_name(const void *a, const void *b, void *unused)
{
	return bytes_compare(((const VariantMember *) a)->name, ((const VariantMember *) b)->name);
}

/* The header's size depends on the members, so it is put in front of them afterwards. */
void
variant_close(VariantBuilder *builder, VariantContainer *container)
{
	StringInfo out = &builder->value;
	int size = out->len - container->start;
	int offset_size = bytes_needed(size);
	bool is_large = container->members.count > PG_UINT8_MAX;
	int id_size = bytes_needed(builder->names.count + container->members.count);
	StringInfoData header;

	initStringInfo(&header);
	append_byte(&header,
				container->kind == VARIANT_OBJECT
					? is_large << 6 | (id_size - 1) << 4 | (offset_size - 1) << 2 | BASIC_OBJECT
					: is_large << 4 | (offset_size - 1) << 2 | BASIC_ARRAY);
	append_unsigned(&header, container->members.count, is_large ? 4 : 1);
	if (container->kind == VARIANT_OBJECT && container->members.count > 0)
	{
		array_sort(container->members, by_name, NULL);
		array_each(member, container->members)
			append_unsigned(&header, name_id(builder, member.name), id_size);
	}
	array_each(member, container->members)
		append_unsigned(&header, member.offset, offset_size);
	append_unsigned(&header, size, offset_size);

	enlargeStringInfo(out, header.len);
	memmove(out->data + container->start + header.len, out->data + container->start, size);
	memcpy(out->data + container->start, header.data, header.len);
	out->len += header.len;
	pfree(header.data);
}

void
variant_finish(const VariantBuilder *builder, StringInfo items)
{
	uint32 text_size = 0;
	uint32 offset = 0;
	int offset_size;
	int start;

	array_each(name, builder->names)
		text_size += name.size;
	offset_size = bytes_needed(Max(text_size, (uint32) builder->names.count));
	nested_append(items, LAYOUT_BYTES, &(Value){.bytes = bytes_of_buffer(&builder->value)});
	start = nested_open(items);
	append_byte(items, (offset_size - 1) << 6 | METADATA_VERSION);
	append_unsigned(items, builder->names.count, offset_size);
	append_unsigned(items, 0, offset_size);
	array_each(name, builder->names)
		append_unsigned(items, offset += name.size, offset_size);
	array_each(name, builder->names)
		append_bytes(items, name.data, name.size);
	nested_close(items, start);
}
