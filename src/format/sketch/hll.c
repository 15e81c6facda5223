/*
 * DataSketches' HyperLogLog sketch. It has 2^log_size registers, and a union keeps the maximum of
 * each. A small sketch has coupons instead, each a value and a 26-bit address whose low bits pick
 * the register. Those count almost exactly, so they are kept for as long as Java keeps them.
 *
 * After the Header comes one of these:
 * - a list of coupons;
 * - the number of coupons and a set of them, which is a list or, unless it is compact, a hash
 * table;
 * - the Summary, and registers of 4, 6 or 8 bits. Those of 4 bits count from the least value. The
 *   highest of them says that the value is in a set of coupons after the registers, the exceptions.
 *
 * The result is like that of Paimon's HllSketchUtil: compact, with registers of 4 bits. Java keeps
 * a running estimate for as long as it adds only coupons. We always mark the registers as out of
 * order, so that a reader estimates from them alone, as it does after any union of two large
 * sketches.
 */
#include "format/sketch/union.h"

#include <math.h>

#include "base/map.h"

#define VERSION 1
#define FAMILY 7
#define MIN_LOG_SIZE 4
#define MAX_LOG_SIZE 21

#define FLAG_EMPTY 4
#define FLAG_COMPACT 8
#define FLAG_OUT_OF_ORDER 16

#define ADDRESS_BITS 26
#define MAX_VALUE 63
#define IS_EXCEPTION 15

#define LOG_LIST_SLOTS 3
#define MAX_LISTED 7
#define MIN_LOG_SET_SLOTS 5

typedef enum SketchMode
{
	MODE_LIST,
	MODE_SET,
	MODE_REGISTERS
} SketchMode;

/* The size of all that precedes the coupons or registers, in units of 4 bytes. */
static const uint8 header_sizes[] = {2, 3, 10};

typedef struct Header
{
	uint8 size;
	uint8 version;
	uint8 family;
	uint8 log_size;
	uint8 log_slots; /* of the hash table of coupons or exceptions */
	uint8 flags;
	union
	{
		uint8 list_count;
		uint8 least_value;
	};
	uint8 mode_and_width; /* two bits each. The width is 4 bits, and 2 more for each step. */
} Header;

typedef struct Summary
{
	double running_estimate;
	double sums[2]; /* of 2^-value, over the values below 32 and over the rest */
	uint32 count_at_least_value;
	uint32 exception_count;
} Summary;

typedef struct HllUnion
{
	int log_size;	  /* 0 before the first sketch */
	uint8 *registers; /* NULL while there are coupons */
	Map *seen;
	StringInfoData coupons;
} HllUnion;

static void
require_sound(const Cursor *cursor, bool is_sound)
{
	if (!is_sound)
		fail_damaged(cursor->origin, "it is not a sound HLL sketch");
}

/* A set has an eighth as many slots as there are registers, and is at most three quarters full. */
static uint32
most_coupons(int log_size)
{
	return log_size - 3 < MIN_LOG_SET_SLOTS ? MAX_LISTED : 3u << (log_size - 5);
}

static int
log_slots_for(uint32 count, int least)
{
	while (4 * (uint64) count > UINT64CONST(3) << least)
		least++;
	return least;
}

static inline void
raise_register(HllUnion *sketch, uint32 address, uint8 value)
{
	uint8 *target = &sketch->registers[address & ((1u << sketch->log_size) - 1)];

	*target = Max(*target, value);
}

static void
switch_to_registers(HllUnion *sketch)
{
	sketch->registers = palloc0((size_t) 1 << sketch->log_size);
	for (int at = 0; at < sketch->coupons.len; at += 4)
	{
		uint32 coupon = load_le32((const uint8 *) sketch->coupons.data + at);

		raise_register(sketch, coupon, coupon >> ADDRESS_BITS);
	}
}

/*
 * Java's Union takes the size of the newer sketch, or that of the older one if that has fewer
 * registers. Coupons fit any size.
 */
static void
resize(HllUnion *sketch, int log_size, bool has_registers, bool is_older)
{
	uint32 old_count = 1u << sketch->log_size;

	if (sketch->log_size == 0 || (!is_older && sketch->registers == NULL))
		sketch->log_size = log_size;
	else if (!is_older || has_registers)
		sketch->log_size = Min(sketch->log_size, log_size);
	if (sketch->registers == NULL && has_registers)
		switch_to_registers(sketch);
	else if (sketch->registers != NULL)
		for (uint32 i = 1u << sketch->log_size; i < old_count; i++)
			raise_register(sketch, i, sketch->registers[i]);
}

/* Takes the slots of a set of count coupons. Those of a hash table may be 0. */
static Cursor
take_set(Cursor *cursor, const Header *header, uint32 count)
{
	bool is_compact = (header->flags & FLAG_COMPACT) || count == 0;
	uint32 found = 0;
	Cursor slots;

	require_sound(cursor, is_compact || header->log_slots <= ADDRESS_BITS);
	slots = cursor_split(cursor, 4 * (is_compact ? count : UINT64CONST(1) << header->log_slots));
	for (Cursor each = slots; cursor_remaining(&each) > 0;)
		found += cursor_le32(&each) != 0;
	require_sound(cursor, found == count);
	return slots;
}

static void
add_coupons(HllUnion *sketch, Cursor *cursor, Header header, SketchMode mode)
{
	uint32 count = mode == MODE_LIST ? header.list_count : cursor_le32(cursor);
	Cursor slots;

	if (mode == MODE_LIST)
		header.flags |= FLAG_COMPACT;
	require_sound(cursor,
				  count <= (mode == MODE_LIST ? MAX_LISTED : most_coupons(header.log_size)));
	if (mode == MODE_SET)
		require_sound(cursor, most_coupons(header.log_size) > MAX_LISTED &&
								  ((header.flags & FLAG_COMPACT) ||
								   (header.log_slots >= log_slots_for(count, MIN_LOG_SET_SLOTS) &&
									header.log_slots <= header.log_size - 3)));
	slots = take_set(cursor, &header, count);
	if (sketch->seen == NULL)
	{
		sketch->seen = map_create();
		initStringInfo(&sketch->coupons);
	}
	while (cursor_remaining(&slots) > 0)
	{
		Bytes bytes = cursor_take(&slots, 4);
		uint32 coupon = load_le32(bytes.data);

		if (coupon == 0)
			continue;
		require_sound(cursor, coupon >> ADDRESS_BITS > 0);
		if (sketch->registers != NULL)
			raise_register(sketch, coupon, coupon >> ADDRESS_BITS);
		else if (map_get(sketch->seen, bytes) == NULL)
		{
			map_put(sketch->seen, bytes, sketch);
			append_le32(&sketch->coupons, coupon);
		}
	}
	if (sketch->registers == NULL &&
		(uint32) sketch->coupons.len / 4 > most_coupons(sketch->log_size))
		switch_to_registers(sketch);
}

static inline uint8
register_at(Bytes registers, uint32 index, uint32 width)
{
	const uint8 *first = registers.data + index * width / 8;

	return (first[0] | (width == 6 ? first[1] << 8 : 0)) >> index * width % 8 & ((1u << width) - 1);
}

/* Each register that is marked must have exactly one exception. */
static void
add_exceptions(HllUnion *sketch, Cursor slots, const Header *header, Bytes registers)
{
	uint8 *unmet = unconstify(uint8 *, bytes_copy(registers).data);

	while (cursor_remaining(&slots) > 0)
	{
		uint32 coupon = cursor_le32(&slots);
		uint32 index = coupon & ((1u << header->log_size) - 1);

		if (coupon == 0)
			continue;
		require_sound(&slots,
					  register_at(bytes_of(unmet, registers.size), index, 4) == IS_EXCEPTION);
		unmet[index / 2] &= index % 2 == 0 ? 0xF0 : 0x0F;
		raise_register(sketch, index, coupon >> ADDRESS_BITS);
	}
	pfree(unmet);
}

static void
add_registers(HllUnion *sketch, Cursor *cursor, const Header *header, uint32 width)
{
	uint32 count = 1u << header->log_size;
	uint32 marked = 0;
	uint32 highest = 0;
	Summary summary;
	Bytes registers;

	memcpy(&summary, cursor_take(cursor, sizeof(summary)).data, sizeof(summary));
	registers = cursor_take(cursor, count * width / 8 + (width == 6));
	for (uint32 i = 0; i < count; i++)
	{
		uint32 value = register_at(registers, i, width);

		if (width == 4 && value == IS_EXCEPTION)
		{
			marked++;
			continue;
		}
		value += width == 4 ? header->least_value : 0;
		highest = Max(highest, value);
		raise_register(sketch, i, value);
	}
	require_sound(cursor, highest <= MAX_VALUE && (width > 4 || marked == summary.exception_count));
	if (marked > 0)
		add_exceptions(sketch, take_set(cursor, header, marked), header, registers);
}

static void
add_sketch(void *state, Cursor *value, bool is_older)
{
	Header header;
	SketchMode mode;
	uint32 width;

	CHECK_FOR_INTERRUPTS();
	memcpy(&header, cursor_take(value, sizeof(header)).data, sizeof(header));
	mode = header.mode_and_width & 3;
	width = 4 + 2 * (header.mode_and_width >> 2 & 3);
	require_sound(value, header.version == VERSION && header.family == FAMILY &&
							 mode <= MODE_REGISTERS && (header.size & 0x3F) == header_sizes[mode] &&
							 width <= 8 && header.log_size >= MIN_LOG_SIZE &&
							 header.log_size <= MAX_LOG_SIZE);
	resize(state, header.log_size, mode == MODE_REGISTERS, is_older);
	if (mode == MODE_REGISTERS)
		add_registers(state, value, &header, width);
	else
		add_coupons(state, value, header, mode);
}

static void
write_coupons(const HllUnion *sketch, Header header, StringInfo out)
{
	uint32 count = sketch->coupons.len / 4;
	SketchMode mode = count <= MAX_LISTED ? MODE_LIST : MODE_SET;

	header.size = header_sizes[mode];
	header.mode_and_width = mode;
	header.flags |= count == 0 ? FLAG_EMPTY : 0;
	header.list_count = mode == MODE_LIST ? count : 0;
	header.log_slots = mode == MODE_LIST ? LOG_LIST_SLOTS : log_slots_for(count, MIN_LOG_SET_SLOTS);
	append_bytes(out, &header, sizeof(header));
	if (mode == MODE_SET)
		append_le32(out, count);
	append_bytes(out, sketch->coupons.data, sketch->coupons.len);
}

static void
write_registers(const HllUnion *sketch, Header header, StringInfo out)
{
	uint32 count = 1u << sketch->log_size;
	uint32 histogram[MAX_VALUE + 1] = {0};
	uint8 *packed = palloc0(count / 2);
	Summary summary = {0};
	StringInfoData exceptions;

	for (uint32 i = 0; i < count; i++)
		histogram[sketch->registers[i]]++;
	for (int value = MAX_VALUE; value >= 0; value--)
	{
		summary.sums[value >= 32] += ldexp(histogram[value], -value);
		if (histogram[value] > 0)
			header.least_value = value;
	}
	initStringInfo(&exceptions);
	for (uint32 i = 0; i < count; i++)
	{
		uint32 excess = Min(sketch->registers[i] - header.least_value, IS_EXCEPTION);

		packed[i / 2] |= excess << i % 2 * 4;
		if (excess == IS_EXCEPTION)
			append_le32(&exceptions, (uint32) sketch->registers[i] << ADDRESS_BITS | i);
	}
	summary.count_at_least_value = histogram[header.least_value];
	summary.exception_count = exceptions.len / 4;
	header.size = header_sizes[MODE_REGISTERS];
	header.mode_and_width = MODE_REGISTERS;
	header.flags |= FLAG_OUT_OF_ORDER;
	header.log_slots = exceptions.len > 0 ? log_slots_for(summary.exception_count, 2) : 0;
	append_bytes(out, &header, sizeof(header));
	append_bytes(out, &summary, sizeof(summary));
	append_bytes(out, packed, count / 2);
	append_bytes(out, exceptions.data, exceptions.len);
}

static void
write_sketch(void *state, StringInfo out)
{
	const HllUnion *sketch = state;
	Header header = {
		.version = VERSION, .family = FAMILY, .log_size = sketch->log_size, .flags = FLAG_COMPACT};

	if (sketch->registers != NULL)
		write_registers(sketch, header, out);
	else
		write_coupons(sketch, header, out);
}

const UnionMethods hll_union = {sizeof(HllUnion), add_sketch, write_sketch};
