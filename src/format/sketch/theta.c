/*
 * DataSketches' theta sketch: all hashes of a set's members that lie below a bound, theta. A union
 * has the least theta of its inputs, and lowers that until NOMINAL_HASHES are left (Java's
 * UnionImpl, with the defaults that Paimon's ThetaSketch leaves it).
 *
 * A sketch begins with one to three words: the Header; the number of hashes; theta. With one word
 * it is empty or has a single hash. The hashes follow as a list or, if the sketch can still be
 * updated, as a hash table. Version 4 has theta in its second word, and packs the hashes'
 * differences.
 */
#include "base/array.h"
#include "format/sketch/union.h"
#include "vector/value.h"

#define NOMINAL_HASHES 4096
#define NO_BOUND ((uint64) PG_INT64_MAX)

/* Of DataSketches' default seed. Hashes made with another cannot be united with these. */
#define SEED_HASH 0x93CC

#define PLAIN_VERSION 3
#define PACKED_VERSION 4
#define COMPACT_FAMILY 3
#define MAX_LOG_SLOTS 27

#define FLAG_READ_ONLY 2
#define FLAG_EMPTY 4
#define FLAG_COMPACT 8
#define FLAG_ORDERED 16
#define FLAG_SINGLE 32
#define RESULT_FLAGS (FLAG_READ_ONLY | FLAG_COMPACT | FLAG_ORDERED)

typedef struct Header
{
	uint8 words; /* in the low six bits */
	uint8 version;
	uint8 family;
	uint8 packed_bits;
	union
	{
		uint8 log_slots;  /* of a hash table */
		uint8 count_size; /* of packed hashes */
	};
	uint8 flags;
	uint16 seed_hash;
} Header;

typedef struct ThetaUnion
{
	uint64 theta; /* 0 for NO_BOUND */
	ArrayOf(uint64) hashes;
} ThetaUnion;

static uint64
current_theta(const ThetaUnion *sketch)
{
	return sketch->theta != 0 ? sketch->theta : NO_BOUND;
}

static void
require_sound(const Cursor *cursor, bool is_sound)
{
	if (!is_sound)
		fail_damaged(cursor->origin, "it is not a theta sketch of version 3 or 4");
}

static int
by_hash(const void *a, const void *b, void *unused)
{
	return THREE_WAY(*(const uint64 *) a, *(const uint64 *) b);
}

/* Leaves the lowest hashes, in order and each once. */
static void
trim(ThetaUnion *sketch)
{
	int kept = 0;

	array_sort(sketch->hashes, by_hash, NULL);
	array_each(hash, sketch->hashes)
	{
		if (hash >= current_theta(sketch) || (kept > 0 && hash == sketch->hashes.items[kept - 1]))
			continue;
		if (kept == NOMINAL_HASHES)
			sketch->theta = hash;
		else
			sketch->hashes.items[kept++] = hash;
	}
	sketch->hashes.count = kept;
}

static void
add_hash(ThetaUnion *sketch, const Cursor *cursor, uint64 hash, uint64 lowest)
{
	CHECK_FOR_INTERRUPTS();
	if (hash < lowest || hash >= NO_BOUND)
		fail_damaged(cursor->origin, "a theta sketch's hashes are out of order or out of range");
	if (hash >= current_theta(sketch))
		return;
	array_push(sketch->hashes, hash);
	if (sketch->hashes.count == 4 * NOMINAL_HASHES)
		trim(sketch);
}

static void
read_theta(ThetaUnion *sketch, Cursor *cursor)
{
	uint64 theta = cursor_le64(cursor);

	require_sound(cursor, theta > 0 && theta <= NO_BOUND);
	sketch->theta = Min(current_theta(sketch), theta);
}

/* Each difference has the same number of bits, the most significant first. */
static void
add_packed(ThetaUnion *sketch, Cursor *cursor, const Header *header)
{
	uint64 count = 0;
	uint64 hash = 0;
	uint128 buffer = 0;
	int buffered = 0;

	require_sound(cursor, header->family == COMPACT_FAMILY && header->words <= 2 &&
							  header->packed_bits >= 1 && header->packed_bits <= 63 &&
							  header->count_size <= 4);
	if (header->words == 2)
		read_theta(sketch, cursor);
	for (int i = 0; i < header->count_size; i++)
		count |= (uint64) cursor_byte(cursor) << 8 * i;
	for (; count > 0; count--)
	{
		uint64 lowest = hash + 1;

		for (; buffered < header->packed_bits; buffered += 8)
			buffer = buffer << 8 | cursor_byte(cursor);
		buffered -= header->packed_bits;
		hash += (uint64) (buffer >> buffered) & (PG_UINT64_MAX >> (64 - header->packed_bits));
		add_hash(sketch, cursor, hash, lowest);
	}
}

static void
add_plain(ThetaUnion *sketch, Cursor *cursor, const Header *header)
{
	bool is_ordered = header->flags & FLAG_ORDERED;
	bool is_table = !is_ordered && !(header->flags & FLAG_COMPACT);
	uint64 count = cursor_le32(cursor);
	uint64 lowest = 1;

	cursor_le32(cursor); /* the probability of sampling, which theta includes */
	if (header->words == 3)
		read_theta(sketch, cursor);
	require_sound(cursor,
				  count <= PG_INT32_MAX && (!is_table || header->log_slots <= MAX_LOG_SLOTS));
	for (count = is_table ? UINT64CONST(1) << header->log_slots : count; count > 0; count--)
	{
		uint64 hash = cursor_le64(cursor);

		if (hash != 0 || !is_table)
			add_hash(sketch, cursor, hash, lowest);
		if (is_ordered)
			lowest = hash + 1;
	}
}

/* Older releases of DataSketches have no flag for it. */
static bool
has_single_hash(const Header *header)
{
	return (header->flags & FLAG_SINGLE) || (header->family == COMPACT_FAMILY &&
											 (header->flags & (FLAG_SINGLE - 1)) == RESULT_FLAGS);
}

static void
add_sketch(void *state, Cursor *value, bool is_older)
{
	bool is_input = value->origin->is_input;
	bool is_short;
	Header header;

	/* Java takes any value of less than two words for an empty sketch. */
	if (!is_input && cursor_remaining(value) < 2 * sizeof(Header))
		return;
	memcpy(&header, cursor_take(value, sizeof(header)).data, sizeof(header));
	header.words &= 0x3F;
	require_sound(value, (header.version == PLAIN_VERSION || header.version == PACKED_VERSION) &&
							 header.family >= 1 && header.family <= COMPACT_FAMILY &&
							 header.words >= 1 && header.words <= 3);
	is_short = header.version == PLAIN_VERSION && header.words == 1;
	if (is_short && !has_single_hash(&header))
		return;

	/* Java does not look at a single hash's seed. */
	if (header.seed_hash != SEED_HASH && (is_input || !is_short))
		fail_damaged(value->origin, "the theta sketch was not made with the default seed");
	if (is_short)
		add_hash(state, value, cursor_le64(value), 1);
	else if (header.version == PACKED_VERSION)
		add_packed(state, value, &header);
	else
		add_plain(state, value, &header);
}

static void
write_sketch(void *state, StringInfo out)
{
	ThetaUnion *sketch = state;
	Header header = {.version = PLAIN_VERSION,
					 .family = COMPACT_FAMILY,
					 .flags = RESULT_FLAGS,
					 .seed_hash = SEED_HASH};
	const float probability = 1;

	trim(sketch);
	header.words = current_theta(sketch) < NO_BOUND ? 3 : sketch->hashes.count > 1 ? 2 : 1;
	if (header.words == 1 && sketch->hashes.count == 1)
		header.flags |= FLAG_SINGLE;
	else if (header.words == 1)
	{
		header.flags |= FLAG_EMPTY;
		header.seed_hash = 0;
	}
	append_bytes(out, &header, sizeof(header));
	if (header.words >= 2)
	{
		append_le32(out, sketch->hashes.count);
		append_bytes(out, &probability, sizeof(probability));
	}
	if (header.words == 3)
		append_le64(out, sketch->theta);
	append_bytes(out, sketch->hashes.items, sketch->hashes.count * sizeof(uint64));
}

const UnionMethods theta_union = {sizeof(ThetaUnion), add_sketch, write_sketch};
