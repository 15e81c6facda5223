#include "format/parquet/shredded_variant.h"

#include "format/variant_builder.h"
#include "vector/nested.h"

/*
 * One value as it is stored: in a typed column, or in the VARIANT encoding. An object can have some
 * fields in each. With neither, the value is absent.
 */
typedef struct Shred
{
	const DataType *type; /* of typed */
	Value typed;
	Value encoded;
	Value metadata;
} Shred;

typedef struct Rebuilder
{
	const Origin *origin;
	VariantNames names;
	VariantBuilder builder;
} Rebuilder;

static const char *
scalar_type_name(const ParquetField *leaf)
{
	static const char *const plain[] = {
		[PARQUET_BOOLEAN] = "BOOLEAN",	[PARQUET_INT32] = "INT",   [PARQUET_INT64] = "BIGINT",
		[PARQUET_INT96] = "",			[PARQUET_FLOAT] = "FLOAT", [PARQUET_DOUBLE] = "DOUBLE",
		[PARQUET_BYTE_ARRAY] = "BYTES", [PARQUET_FIXED_BYTES] = ""};

	switch (leaf->converted)
	{
		case CONVERTED_UTF8:
			return "STRING";
		case CONVERTED_DECIMAL:
			return psprintf("DECIMAL(%d, %d)", MAX_DECIMAL_DIGITS, leaf->scale);
		case CONVERTED_DATE:
			return "DATE";
		case CONVERTED_TIMESTAMP_MILLIS:
		case CONVERTED_TIMESTAMP_MICROS:
			return leaf->is_wall_clock ? "TIMESTAMP(6)" : "TIMESTAMP_LTZ(6)";
		default:
			return leaf->scale == NO_SCALE ? plain[leaf->physical] : "";
	}
}

const DataType *
shredded_type(const ParquetField *group, const Origin *origin)
{
	bool is_list = group->converted == CONVERTED_LIST && group->child_count == 1 &&
				   group->children[0].child_count == 1;
	const ParquetField *parent = is_list ? &group->children[0] : group;
	DataType *type = palloc(sizeof(DataType));

	*type = type_parse(is_list					? "ARRAY"
					   : group->child_count > 0 ? "ROW"
												: scalar_type_name(group));
	if (type->kind == TYPE_UNKNOWN)
		fail_unsupported_file(origin, "the Parquet type of \"%s\" in a shredded VARIANT",
							  group->name);
	for (int i = 0; i < parent->child_count; i++)
		array_push(type->members, (TypeMember){-1, parent->children[i].name,
											   shredded_type(&parent->children[i], origin)});
	return type;
}

static void fail_malformed(const Origin *origin) pg_attribute_noreturn();

static void
fail_malformed(const Origin *origin)
{
	fail_damaged(origin, "a shredded VARIANT is malformed");
}

static Shred
take_shred(const DataType *type, Value group, const Origin *origin)
{
	Shred shred = {NULL, NULL_VALUE, NULL_VALUE, NULL_VALUE};
	Cursor items;

	if (type->kind != TYPE_ROW || group.is_null)
		fail_malformed(origin);
	items = cursor_over(group.bytes, origin);
	array_each(member, type->members)
	{
		Value item = nested_next(&items, member.type->layout);

		if (strcmp(member.name, TYPED_VALUE_NAME) == 0)
		{
			shred.type = member.type;
			shred.typed = item;
		}
		else if (member.type->kind != TYPE_VARBINARY)
			fail_malformed(origin);
		else if (strcmp(member.name, "value") == 0)
			shred.encoded = item;
		else if (strcmp(member.name, "metadata") == 0)
			shred.metadata = item;
	}
	return shred;
}

static void
append_other_fields(Rebuilder *rebuilder, VariantContainer *object, Bytes encoded)
{
	Variant others = variant_parse(cursor_over(encoded, rebuilder->origin));
	size_t bytes_left = encoded.size;

	if (others.kind != VARIANT_OBJECT)
		fail_malformed(rebuilder->origin);
	for (uint32 i = 0; i < others.count; i++)
	{
		Bytes value = variant_parse(variant_member(&others, i)).encoded;

		/* Offsets that point to the same bytes could multiply them. */
		if (value.size > bytes_left)
			fail_malformed(rebuilder->origin);
		bytes_left -= value.size;
		CHECK_FOR_INTERRUPTS();
		variant_add_member(&rebuilder->builder, object,
						   variant_member_name(&others, i, &rebuilder->names));
		append_bytes(&rebuilder->builder.value, value.data, value.size);
	}
}

static void
append_shred(Rebuilder *rebuilder, Shred shred)
{
	VariantBuilder *builder = &rebuilder->builder;
	VariantContainer container;
	Cursor items;

	CHECK_FOR_INTERRUPTS();
	if (shred.typed.is_null)
	{
		if (shred.encoded.is_null)
			fail_malformed(rebuilder->origin);
		append_bytes(&builder->value, shred.encoded.bytes.data, shred.encoded.bytes.size);
		return;
	}
	if (type_is_scalar(shred.type))
	{
		variant_append_scalar(builder, shred.type, shred.typed);
		return;
	}

	container =
		variant_open(builder, shred.type->kind == TYPE_ROW ? VARIANT_OBJECT : VARIANT_ARRAY);
	for (items = cursor_over(shred.typed.bytes, rebuilder->origin); cursor_remaining(&items) > 0;)
		array_each(member, shred.type->members)
		{
			Shred inner = take_shred(member.type, nested_next(&items, member.type->layout),
									 rebuilder->origin);

			if (container.kind == VARIANT_OBJECT && inner.typed.is_null && inner.encoded.is_null)
				continue;
			variant_add_member(builder, &container, bytes_of_string(member.name));
			append_shred(rebuilder, inner);
		}
	if (container.kind == VARIANT_OBJECT && !shred.encoded.is_null)
		append_other_fields(rebuilder, &container, shred.encoded.bytes);
	variant_close(builder, &container);
}

Bytes
shredded_rebuild(const DataType *type, Cursor items)
{
	Shred shred = take_shred(type, (Value){.bytes = cursor_take(&items, cursor_remaining(&items))},
							 items.origin);
	Rebuilder rebuilder = {items.origin};
	StringInfoData result;

	if (shred.metadata.is_null)
		fail_malformed(items.origin);
	rebuilder.names = variant_names(cursor_over(shred.metadata.bytes, items.origin));
	variant_builder_init(&rebuilder.builder);
	variant_adopt_names(&rebuilder.builder, &rebuilder.names);
	append_shred(&rebuilder, shred);
	initStringInfo(&result);
	variant_finish(&rebuilder.builder, &result);
	return bytes_of_buffer(&result);
}
