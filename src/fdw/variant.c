#include "fdw/variant.h"

#include "format/variant.h"
#include "vector/nested.h"

typedef struct Decoder
{
	JsonbBuilder *builder;
	VariantNames names;
	size_t values_left; /* offsets that point to the same bytes could multiply them without end */
} Decoder;

static void
push_variant(Decoder *decoder, JsonbIteratorToken token, Cursor bytes)
{
	JsonbBuilder *builder = decoder->builder;
	Variant variant = variant_parse(bytes);
	bool is_object = variant.kind == VARIANT_OBJECT;

	CHECK_FOR_INTERRUPTS();
	check_stack_depth();
	if (decoder->values_left-- == 0)
		fail_damaged(bytes.origin, "a VARIANT has more values than bytes");
	if (variant.kind == VARIANT_SCALAR)
	{
		jsonb_push(builder, token, jsonb_of_scalar(builder->column, &variant.type, &variant.value));
		return;
	}
	pushJsonbValue(&builder->state, is_object ? WJB_BEGIN_OBJECT : WJB_BEGIN_ARRAY, NULL);
	for (uint32 i = 0; i < variant.count; i++)
	{
		if (is_object)
			jsonb_push(
				builder, WJB_KEY,
				jsonb_string(builder->column, variant_member_name(&variant, i, &decoder->names)));
		push_variant(decoder, is_object ? WJB_VALUE : WJB_ELEM, variant_member(&variant, i));
	}
	pushJsonbValue(&builder->state, is_object ? WJB_END_OBJECT : WJB_END_ARRAY, NULL);
}

void
variant_push(JsonbBuilder *builder, JsonbIteratorToken token, Bytes items)
{
	/* Which file the value came from is no longer known. */
	Origin origin = {builder->column->table, builder->column->field->name};
	Cursor members = cursor_over(items, &origin);
	Bytes value = nested_next(&members, LAYOUT_BYTES).bytes;
	Bytes metadata = nested_next(&members, LAYOUT_BYTES).bytes;
	Decoder decoder = {builder, variant_names(cursor_over(metadata, &origin)), value.size};

	push_variant(&decoder, token, cursor_over(value, &origin));
}
