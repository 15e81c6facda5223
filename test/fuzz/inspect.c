/* Uses a value as the layers above a parser would. */
#include "fuzz.h"

#include <sanitizer/asan_interface.h>

#include "format/variant.h"
#include "vector/nested.h"

/* A parser makes the nested form itself, so an error about it does not count as clean. */
static const Origin nested_form = {"fuzzed.table", "a nested value"};

static void
inspect_bytes(Bytes bytes)
{
	require(bytes.size < MaxAllocSize);
	require(__asan_region_is_poisoned(unconstify(uint8 *, bytes.data), bytes.size) == NULL);
}

static void
inspect_variant(Cursor encoded, const VariantNames *names, int depth)
{
	Variant variant = variant_parse(encoded);

	CHECK_FOR_INTERRUPTS();
	inspect_bytes(variant.encoded);
	if (variant.kind == VARIANT_SCALAR)
		inspect_value(&variant.type, variant.value);
	for (uint32 i = 0; depth < 100 && i < variant.count; i++)
	{
		if (variant.kind == VARIANT_OBJECT)
			inspect_bytes(variant_member_name(&variant, i, names));
		inspect_variant(variant_member(&variant, i), names, depth + 1);
	}
}

void
inspect_value(const DataType *type, Value value)
{
	Cursor items;

	if (value.is_null || type->layout != LAYOUT_BYTES)
		return;
	inspect_bytes(value.bytes);
	if (!type_is_nested(type))
		return;
	items = cursor_over(value.bytes, &nested_form);
	if (type->kind == TYPE_VARIANT)
	{
		Bytes encoded = nested_next(&items, LAYOUT_BYTES).bytes;
		VariantNames names =
			variant_names(cursor_over(nested_next(&items, LAYOUT_BYTES).bytes, &fuzzed_origin));

		inspect_variant(cursor_over(encoded, &fuzzed_origin), &names, 0);
	}
	else if (type->kind == TYPE_ROW)
		array_each(member, type->members)
			inspect_value(member.type, nested_next(&items, member.type->layout));
	else
		while (cursor_remaining(&items) > 0)
			array_each(member, type->members)
				inspect_value(member.type, nested_next(&items, member.type->layout));
	require(cursor_remaining(&items) == 0);
}
