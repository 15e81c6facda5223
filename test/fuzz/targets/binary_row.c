/* A binary row. Its fields are read as each type, printed as a partition's are, and written back.
 */
#include "fuzz.h"

#include "table/value/binary_row.h"
#include "table/value/value_text.h"

#define MAX_FIELDS 80

static Field field;

static void
read_fields(Bytes row)
{
	const DataType *type = &field.type;
	int count = binary_row_field_count(row, &fuzzed_origin);
	FieldArray fields = {0};

	array_push(fields, &field);

	/* Any field may be the one that is not damaged as this type. */
	for (int i = (int) (row.size % Max(count, 1)); i < Min(count, MAX_FIELDS); i += 8)
	{
		Value value = binary_row_value(row, i, type, &fuzzed_origin);
		Value again = binary_row_value(binary_row_create(fields, &value), 0, type, NULL);

		inspect_value(type, value);
		require(value_compare(type->layout, &value, &again) == 0);
		if (value.is_null)
			continue;
		value_text(&value, type, TEXT_INTERNAL, zone_find("Europe/Paris"));
		value_text(&value, type, TEXT_CAST, zone_find("Europe/Paris"));
		value_text_is_certain(&value, type);
		if (type->layout == LAYOUT_BYTES)
			text_is_blank(value.bytes);
	}
}

void
fuzz_target(Bytes input)
{
	static const char *const types[] = {
		"BOOLEAN",			"TINYINT",		   "SMALLINT",	   "INT",
		"BIGINT",			"FLOAT",		   "DOUBLE",	   "DECIMAL(18, 4)",
		"DECIMAL(38, 38)",	"STRING",		   "BYTES",		   "DATE",
		"TIME(3)",			"TIMESTAMP(3)",	   "TIMESTAMP(6)", "TIMESTAMP(9)",
		"TIMESTAMP_LTZ(3)", "TIMESTAMP_LTZ(9)"};

	for (size_t i = 0; i < lengthof(types); i++)
	{
		field.type = type_parse(types[i]);
		attempt(read_fields, input);
	}
}
