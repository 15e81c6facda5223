#include "format/orc/statistics.h"

#include "format/orc/protobuf.h"

/* Fields of the statistics of one kind. */
#define LEAST 1
#define GREATEST 2
#define BINARY_TOTAL_LENGTH 1
#define STRING_TOTAL_LENGTH 3
#define DOUBLE_SUM 3
#define TIMESTAMP_UTC_SHIFT 2

/* Writer versions with wrong bounds: of strings, and of short decimals. */
#define WRITER_ORIGINAL 0
#define WRITER_ORC_135 6

/* Returns NULL for any text but a plain number that the type holds exactly. */
static Value
parse_decimal(Bytes text, const DataType *type)
{
	bool negative = text.size > 0 && text.data[0] == '-';
	bool after_point = false;
	int missing_places = type->scale;
	int128 number = 0;

	for (size_t i = negative; i < text.size; i++)
	{
		if (text.data[i] == '.' && !after_point)
		{
			after_point = true;
			continue;
		}
		missing_places -= after_point;
		if (text.data[i] < '0' || text.data[i] > '9' || missing_places < 0 ||
			number >= power_of_ten(MAX_DECIMAL_DIGITS - 1))
			return NULL_VALUE;
		number = number * 10 + (text.data[i] - '0');
	}
	if (text.size == 0 || __builtin_mul_overflow(number, power_of_ten(missing_places), &number) ||
		!type_holds_number(type, number))
		return NULL_VALUE;
	return value_of_number(type->layout, negative ? -number : number);
}

/*
 * Widens a bound enough to be safe. It is stored in whole milliseconds, and an instant's lacks the
 * shift by the zone that its values get (see timestamp.c).
 */
static Value
timestamp_bound(const OrcType *column, const DataType *type, const FormatOptions *options,
				int64 millis, int side)
{
	int128 slack = MILLIS_PER_SECOND;
	int128 bound;

	if (column->kind == ORC_INSTANT && options->orc_shifts_instants)
		slack += zone_has_one_offset(options->writer_zone)
					 ? llabs(zone_offset_millis(options->writer_zone, 0))
					 : MILLIS_PER_DAY;
	bound = (millis + (side == LEAST ? -slack : slack)) * power_of_ten(type->scale - 3);
	if (type->layout == LAYOUT_INTEGER && bound != (int64) bound)
		return NULL_VALUE;
	return value_of_number(type->layout, bound);
}

/* The field that holds the column's bounds, or 0 if there are none to trust. */
static int
bounds_field(const OrcFile *file, OrcKind kind)
{
	switch (kind)
	{
		case ORC_BYTE:
		case ORC_SHORT:
		case ORC_INT:
		case ORC_LONG:
			return STATISTICS_INTEGER;
		case ORC_FLOAT:
		case ORC_DOUBLE:
			return STATISTICS_DOUBLE;
		case ORC_STRING:
		case ORC_VARCHAR:
			return file->writer_version != WRITER_ORIGINAL ? STATISTICS_STRING : 0;
		case ORC_DECIMAL:
			return file->writer_version > WRITER_ORC_135 ? STATISTICS_DECIMAL : 0;
		case ORC_DATE:
			return STATISTICS_DATE;
		case ORC_TIMESTAMP:
		case ORC_INSTANT:
			return STATISTICS_TIMESTAMP;
		default:
			return 0;
	}
}

/* A group of rows that begins with NaN adds nothing to the bounds. Only the sum shows it. */
static bool
may_hide_reals(Bytes bounds, const Origin *origin)
{
	ProtoField sum = proto_find(bounds, DOUBLE_SUM, origin);

	return sum.number == 0 || isnan((Value){.integer = (int64) sum.integer}.real);
}

static Value
parse_bound(const OrcFile *file, const OrcType *column, const DataType *type,
			const FormatOptions *options, Bytes bounds, int side)
{
	ProtoField field = proto_find(
		bounds, side + (type_is_timestamp(type) ? TIMESTAMP_UTC_SHIFT : 0), file->source.origin);

	if (field.number == 0)
		return NULL_VALUE;
	if (type_is_timestamp(type))
		return timestamp_bound(column, type, options, unzigzag(field.integer), side);
	if (type->kind == TYPE_DECIMAL)
		return parse_decimal(field.bytes, type);
	if (type->layout == LAYOUT_BYTES)
		return (Value){.bytes = field.bytes};
	return (Value){.integer = type->layout == LAYOUT_REAL ? (int64) field.integer
														  : unzigzag(field.integer)};
}

ColumnStats
orc_parse_statistics(const OrcFile *file, const OrcType *column, const DataType *type,
					 const FormatOptions *options, Bytes message, int64 row_count)
{
	ProtoField value_count = proto_find(message, STATISTICS_VALUE_COUNT, file->source.origin);
	int field = bounds_field(file, column->kind);
	ColumnStats stats = UNKNOWN_STATS;

	if (value_count.number == 0 || value_count.integer > (uint64) row_count)
		return stats;
	stats.null_count = row_count - (int64) value_count.integer;
	stats.all_null = value_count.integer == 0;
	if (!stats.all_null && field != 0)
	{
		Bytes bounds = proto_find(message, field, file->source.origin).bytes;

		if (type->layout == LAYOUT_REAL && may_hide_reals(bounds, file->source.origin))
			return stats;
		stats.min = parse_bound(file, column, type, options, bounds, LEAST);
		stats.max = parse_bound(file, column, type, options, bounds, GREATEST);
	}
	return stats;
}

double
orc_decoded_size(const OrcFile *file, const OrcType *column)
{
	const Origin *origin = file->source.origin;
	Bytes strings = proto_find(column->statistics, STATISTICS_STRING, origin).bytes;
	Bytes binaries = proto_find(column->statistics, STATISTICS_BINARY, origin).bytes;
	uint64 count = proto_find(column->statistics, STATISTICS_VALUE_COUNT, origin).integer;
	double size = (double) count * sizeof(int64) +
				  (double) unzigzag(proto_find(strings, STRING_TOTAL_LENGTH, origin).integer) +
				  (double) unzigzag(proto_find(binaries, BINARY_TOTAL_LENGTH, origin).integer);

	check_stack_depth();
	array_each(child, column->children)
		size += orc_decoded_size(file, child);
	return size;
}
