#include "fdw/datum/types.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#define MAX_TIME_DIGITS 6

static SqlType
plain(Oid oid)
{
	return (SqlType){oid, -1};
}

static SqlType
array_of(const DataType *element)
{
	SqlType type = sql_type_of(element);

	return type_is_scalar(element) ? (SqlType){get_array_type(type.oid), type.modifier}
								   : plain(JSONBOID);
}

SqlType
sql_type_of(const DataType *type)
{
	switch (type->kind)
	{
		case TYPE_BOOLEAN:
			return plain(BOOLOID);
		case TYPE_TINYINT:
		case TYPE_SMALLINT:
			return plain(INT2OID);
		case TYPE_INT:
			return plain(INT4OID);
		case TYPE_BIGINT:
			return plain(INT8OID);
		case TYPE_FLOAT:
			return plain(FLOAT4OID);
		case TYPE_DOUBLE:
			return plain(FLOAT8OID);
		case TYPE_DECIMAL:
			return (SqlType){NUMERICOID, (type->precision << 16 | type->scale) + VARHDRSZ};
		case TYPE_CHAR:
		case TYPE_VARCHAR:
			return type->precision < 1 || type->precision > MaxAttrSize
					   ? plain(TEXTOID)
					   : (SqlType){VARCHAROID, type->precision + VARHDRSZ};
		case TYPE_DATE:
			return plain(DATEOID);
		case TYPE_TIME:
			return plain(TIMEOID);
		case TYPE_TIMESTAMP:
			return plain(TIMESTAMPOID);
		case TYPE_TIMESTAMP_LTZ:
			return plain(TIMESTAMPTZOID);
		case TYPE_ARRAY:
			return array_of(type->members.items[0].type);
		case TYPE_MAP:
		case TYPE_ROW:
		case TYPE_VARIANT:
			return plain(JSONBOID);
		default:
			return plain(BYTEAOID);
	}
}

const char *
sql_type_name(SqlType type)
{
	return format_type_with_typemod(type.oid, type.modifier);
}

static bool
numeric_holds(int32 modifier, const DataType *type)
{
	int precision = (modifier - VARHDRSZ) >> 16;
	int scale = (modifier - VARHDRSZ) & 0xFFFF;

	return (type_is_integer(type) || type->kind == TYPE_DECIMAL) &&
		   (modifier < 0 || (scale == type->scale && precision >= type->precision));
}

bool
sql_type_holds(SqlType column, const DataType *type)
{
	if (type_is_nested(type))
		return column.oid == JSONBOID ||
			   (type->kind == TYPE_ARRAY && type_is_scalar(type->members.items[0].type) &&
				sql_type_holds((SqlType){get_element_type(column.oid), column.modifier},
							   type->members.items[0].type));
	switch (column.oid)
	{
		case INT4OID:
			return type_is_integer(type) && type->kind <= TYPE_INT;
		case INT8OID:
			return type_is_integer(type);
		case FLOAT8OID:
			return type->layout == LAYOUT_REAL;
		case NUMERICOID:
			return numeric_holds(column.modifier, type);
		case TEXTOID:
		case VARCHAROID:
			return type_is_string(type) &&
				   (column.modifier < 0 || column.modifier - VARHDRSZ >= type->precision);
		case TIMEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return column.oid == sql_type_of(type).oid &&
				   (column.modifier < 0 ||
					column.modifier >= Min(Min(type->precision, type->scale), MAX_TIME_DIGITS));
		case BYTEAOID:
			/* A string that is not valid text can be read as bytea. */
			return type_is_string(type) || sql_type_of(type).oid == BYTEAOID;
		default:
			return column.oid == sql_type_of(type).oid;
	}
}
