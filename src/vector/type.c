#include "vector/type.h"

#include "base/array.h"

typedef struct TypeName
{
	const char *keyword;
	TypeKind kind;
	int default_precision;
} TypeName;

/* The keywords of Java's DataTypeJsonParser. */
static const TypeName type_names[] = {
	{"BOOLEAN", TYPE_BOOLEAN, 0},
	{"TINYINT", TYPE_TINYINT, 3},
	{"SMALLINT", TYPE_SMALLINT, 5},
	{"INT", TYPE_INT, 10},
	{"INTEGER", TYPE_INT, 10},
	{"BIGINT", TYPE_BIGINT, 19},
	{"FLOAT", TYPE_FLOAT, 0},
	{"DOUBLE", TYPE_DOUBLE, 0},
	{"DECIMAL", TYPE_DECIMAL, 10},
	{"DEC", TYPE_DECIMAL, 10},
	{"NUMERIC", TYPE_DECIMAL, 10},
	{"CHAR", TYPE_CHAR, 1},
	{"VARCHAR", TYPE_VARCHAR, 1},
	{"STRING", TYPE_VARCHAR, UNLIMITED_LENGTH},
	{"BINARY", TYPE_BINARY, 1},
	{"VARBINARY", TYPE_VARBINARY, 1},
	{"BYTES", TYPE_VARBINARY, UNLIMITED_LENGTH},
	{"BLOB", TYPE_BLOB, 0},
	{"DATE", TYPE_DATE, 0},
	{"TIME", TYPE_TIME, 0},
	{"TIMESTAMP", TYPE_TIMESTAMP, 6},
	{"TIMESTAMP_LTZ", TYPE_TIMESTAMP_LTZ, 6},
	{"ARRAY", TYPE_ARRAY, 0},
	{"VECTOR", TYPE_ARRAY, 0},
	{"MAP", TYPE_MAP, 0},
	{"MULTISET", TYPE_MAP, 0},
	{"ROW", TYPE_ROW, 0},
	{"VARIANT", TYPE_VARIANT, 0},
};

static bool
cut_suffix(char *text, const char *suffix)
{
	if (!string_ends_with(text, suffix))
		return false;
	text[strlen(text) - strlen(suffix)] = '\0';
	return true;
}

/* Cuts "(p)" or "(p, s)" off the text. Returns false if they are malformed. */
static bool
cut_parameters(char *text, IntegerArray *parameters)
{
	char *open = strchr(text, '(');
	StringArray parts;

	if (open == NULL)
		return true;
	if (!cut_suffix(text, ")"))
		return false;
	*open = '\0';
	parts = string_split(open + 1, ',');
	array_each(part, parts)
	{
		int64 number;

		if (!parse_integer(part, &number) || number < 0 || number > PG_INT32_MAX)
			return false;
		array_push(*parameters, number);
	}
	return true;
}

/* Sets the layout and a timestamp's scale. Returns false if the parameters are out of range. */
static bool
complete_type(DataType *type)
{
	switch (type->kind)
	{
		case TYPE_FLOAT:
		case TYPE_DOUBLE:
			type->layout = LAYOUT_REAL;
			return true;
		case TYPE_CHAR:
		case TYPE_VARCHAR:
		case TYPE_BINARY:
		case TYPE_VARBINARY:
		case TYPE_BLOB:
		case TYPE_ARRAY:
		case TYPE_MAP:
		case TYPE_ROW:
		case TYPE_VARIANT:
			type->layout = LAYOUT_BYTES;
			return true;
		case TYPE_DECIMAL:
			type->layout =
				type->precision > MAX_COMPACT_DECIMAL_DIGITS ? LAYOUT_WIDE : LAYOUT_INTEGER;
			return type->precision >= 1 && type->precision <= MAX_DECIMAL_DIGITS &&
				   type->scale <= type->precision;
		case TYPE_TIME:
			type->scale = 3;
			return type->precision <= 9;
		case TYPE_TIMESTAMP:
		case TYPE_TIMESTAMP_LTZ:
			type->scale = type->precision <= 3 ? 3 : type->precision <= 6 ? 6 : 9;
			type->layout = type->scale == 9 ? LAYOUT_WIDE : LAYOUT_INTEGER;
			return type->precision <= 9;
		default:
			return true;
	}
}

DataType
type_parse(const char *text)
{
	DataType type = {.kind = TYPE_UNKNOWN};
	IntegerArray parameters = {0};
	char *keyword = string_trim(text);
	bool local_zone;

	for (char *c = keyword; *c != '\0'; c++)
		*c = (char) pg_ascii_toupper(*c);
	type.nullable = !cut_suffix(keyword, " NOT NULL");
	type.name = pstrdup(keyword);
	local_zone = cut_suffix(keyword, " WITH LOCAL TIME ZONE");
	cut_suffix(keyword, " WITHOUT TIME ZONE");
	if (!cut_parameters(keyword, &parameters))
		return type;

	for (size_t i = 0; i < lengthof(type_names); i++)
	{
		if (strcmp(keyword, type_names[i].keyword) != 0)
			continue;
		type.kind = local_zone && type_names[i].kind == TYPE_TIMESTAMP ? TYPE_TIMESTAMP_LTZ
																	   : type_names[i].kind;
		type.precision =
			parameters.count > 0 ? (int) parameters.items[0] : type_names[i].default_precision;
		if (type.kind == TYPE_DECIMAL && parameters.count > 1)
			type.scale = (int) parameters.items[1];
		if (!complete_type(&type))
			type.kind = TYPE_UNKNOWN;
	}
	return type;
}

/*
 * The members of a nested value are not converted, so each must keep its order, layout and scale.
 */
static bool
members_widen_in_place(const DataType *from, const DataType *to)
{
	bool widen = from->kind == to->kind && from->members.count == to->members.count;

	for (int i = 0; widen && i < to->members.count; i++)
	{
		const TypeMember *a = &from->members.items[i];
		const TypeMember *b = &to->members.items[i];

		widen = a->id == b->id && a->type->layout == b->type->layout &&
				a->type->scale == b->type->scale && type_widens_to(a->type, b->type);
	}
	return widen;
}

bool
type_widens_to(const DataType *from, const DataType *to)
{
	if (type_is_nested(to))
		return members_widen_in_place(from, to);
	switch (to->kind)
	{
		case TYPE_TINYINT:
		case TYPE_SMALLINT:
		case TYPE_INT:
		case TYPE_BIGINT:
			return type_is_integer(from) && from->kind <= to->kind;
		case TYPE_DOUBLE:
			return from->layout == LAYOUT_REAL;
		case TYPE_DECIMAL:
			return (type_is_integer(from) || from->kind == TYPE_DECIMAL) &&
				   from->scale <= to->scale &&
				   from->precision - from->scale <= to->precision - to->scale;
		case TYPE_VARCHAR:
			return type_is_string(from) && from->precision <= to->precision;
		case TYPE_VARBINARY:
			return (from->kind == TYPE_BINARY || from->kind == TYPE_VARBINARY) &&
				   from->precision <= to->precision;
		case TYPE_CHAR:
		case TYPE_BINARY:
			/* A longer one is padded. */
			return from->kind == to->kind && from->precision == to->precision;
		default:
			return type_is_scalar(to) && from->kind == to->kind && from->precision <= to->precision;
	}
}

const DataType *
type_find(const DataType *type, TypeKind kind)
{
	const DataType *found = type->kind == kind ? type : NULL;

	for (int i = 0; found == NULL && i < type->members.count; i++)
		found = type_find(type->members.items[i].type, kind);
	return found;
}

bool
type_holds_number(const DataType *type, int128 number)
{
	switch (type->kind)
	{
		case TYPE_TINYINT:
			return number == (int8) number;
		case TYPE_SMALLINT:
			return number == (int16) number;
		case TYPE_INT:
			return number == (int32) number;
		case TYPE_DECIMAL:
			return number < power_of_ten(type->precision) &&
				   number > -power_of_ten(type->precision);
		default:
			return number == (int64) number;
	}
}

int128
power_of_ten(int exponent)
{
	static int128 powers[MAX_DECIMAL_DIGITS + 1];

	Assert(exponent >= 0 && exponent <= MAX_DECIMAL_DIGITS);
	if (unlikely(powers[0] == 0))
		for (int i = 0; i <= MAX_DECIMAL_DIGITS; i++)
			powers[i] = i == 0 ? 1 : powers[i - 1] * 10;
	return powers[exponent];
}
