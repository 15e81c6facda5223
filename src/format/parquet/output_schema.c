#include "format/parquet/output_schema.h"

#include "vector/value.h"

/* Elements, keys and values get ids that derive from the nearest field's (Java's SpecialFields). */
#define DERIVED_ID_BASE (PG_INT32_MAX / 4)
#define DERIVED_ID_DEPTHS 1024

typedef struct Place
{
	OutputField *parent; /* NULL for a column */
	int named_id;		 /* of the nearest column or field of a ROW */
	int depth;			 /* the lists and maps below that */
} Place;

PhysicalType
parquet_physical_type(const DataType *type)
{
	switch (type->kind)
	{
		case TYPE_BOOLEAN:
			return PARQUET_BOOLEAN;
		case TYPE_BIGINT:
			return PARQUET_INT64;
		case TYPE_FLOAT:
			return PARQUET_FLOAT;
		case TYPE_DOUBLE:
			return PARQUET_DOUBLE;
		case TYPE_DECIMAL:
			return type->layout == LAYOUT_WIDE ? PARQUET_FIXED_BYTES
				   : type->precision > 9	   ? PARQUET_INT64
											   : PARQUET_INT32;
		case TYPE_TIMESTAMP:
		case TYPE_TIMESTAMP_LTZ:
			return type->layout == LAYOUT_WIDE ? PARQUET_INT96 : PARQUET_INT64;
		default:
			return type->layout == LAYOUT_BYTES ? PARQUET_BYTE_ARRAY : PARQUET_INT32;
	}
}

int
parquet_decimal_size(const DataType *type)
{
	uint8 unused[sizeof(int128)];

	return wide_to_big_endian(power_of_ten(type->precision) - 1, unused);
}

static OutputField *
add_field(OutputSchema *schema, OutputField *parent, const char *name, int id,
		  Repetition repetition)
{
	OutputField *field = palloc(sizeof(OutputField));

	*field = (OutputField){.id = id, .repetition = repetition, .first_leaf = schema->leaves.count};
	if (parent != NULL)
	{
		array_push_all(field->path, parent->path);
		field->levels = parent->levels;
		array_push(parent->children, field);
	}
	else
		array_push(schema->columns, field);
	array_push(field->path, name);
	field->levels.repetition += repetition == PARQUET_REPEATED;
	field->levels.definition += repetition != PARQUET_REQUIRED;
	array_push(schema->fields, field);
	return field;
}

static void
add_value(OutputSchema *schema, Place place, TypeMember value, bool nullable)
{
	const DataType *type = value.type;
	OutputField *field = add_field(schema, place.parent, value.name, value.id,
								   nullable ? PARQUET_OPTIONAL : PARQUET_REQUIRED);
	bool repeats = type->kind == TYPE_ARRAY || type->kind == TYPE_MAP;
	OutputField *parent =
		repeats ? add_field(schema, field, type->kind == TYPE_ARRAY ? "list" : "key_value",
							NO_FIELD_ID, PARQUET_REPEATED)
				: field;
	int derived = place.named_id * DERIVED_ID_DEPTHS + place.depth + 1;

	field->type = type;
	if (!type_is_nested(type))
		array_push(schema->leaves, field);
	for (int i = 0; i < type->members.count; i++)
	{
		TypeMember member = type->members.items[i];
		bool is_key = type->kind == TYPE_MAP && i == 0;

		if (type->kind != TYPE_ROW)
			member.id = repeats ? DERIVED_ID_BASE + (is_key ? -derived : derived) : i;
		add_value(schema,
				  repeats ? (Place){parent, place.named_id, place.depth + 1}
						  : (Place){parent, member.id, 0},
				  member, member.type->nullable && !is_key);
	}
	field->end_leaf = parent->end_leaf = schema->leaves.count;
}

OutputSchema
output_schema_create(OutputColumnArray columns)
{
	OutputSchema schema = {0};

	array_each(column, columns)
		add_value(&schema, (Place){NULL, column.field_id, 0},
				  (TypeMember){column.field_id, column.name, column.type}, column.type->nullable);
	return schema;
}
