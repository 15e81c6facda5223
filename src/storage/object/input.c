/*
 * A request to an object store takes tens of milliseconds however few bytes it asks for, while the
 * readers of a file ask for a page at a time. So an object is fetched in pieces of up to 2 MB, one
 * request each, and reads are served from those. A piece is one of three kinds:
 *
 * - The tail. Opening fetches the object's end, where every format has its footer, and learns the
 *   size from that reply. For a small object the tail is all of it. It stays until the file closes.
 * - Part of a lane. Each reader, usually that of one column, announces the ranges that it will read
 *   in order. Near ranges are joined and long ones cut, and the resulting pieces are its lane. A
 *   few are in flight ahead of the reader, and those that it has passed are dropped.
 * - A stray, fetched for a read that no lane covers. The last few are kept.
 *
 * Lanes share the budget of read_ahead.h, so the more columns, the smaller their pieces. When that
 * would mean very many small requests, all the announced ranges are instead fetched at once, in
 * large pieces, into a temporary file (range_spill.h).
 *
 * What must stay true: hints decide only when bytes are fetched, never which bytes a read returns.
 * They are computed from the file's own metadata and can be nonsense, which may cost time and
 * nothing else. And each reply is checked against the range asked for and the object's size.
 */
#include "storage/object/input.h"

#include "base/settings.h"
#include "storage/object/range_spill.h"
#include "storage/object/read_ahead.h"

#define KILOBYTE INT64CONST(1024)

/* A request costs about as much time as a megabyte does. */
#define WHOLE_OBJECT_SIZE (512 * KILOBYTE)
#define SMALL_PIECE (64 * KILOBYTE)
#define LARGE_PIECE (2048 * KILOBYTE)
#define JOINED_GAP (32 * KILOBYTE)

/* Footers and page indexes take less than this part of most files. */
#define TAIL_FRACTION 256

#define PIECES_AHEAD 4
#define STRAY_COUNT 4

#define MAX_LANES_IN_MEMORY 64
#define SPILLED_PIECES_AHEAD 8

typedef struct Piece
{
	FileRange range;
	ObjectCall *call;  /* NULL before it is started, and after it is dropped */
	const uint8 *data; /* NULL until it has arrived */
} Piece;

typedef struct Lane
{
	const void *reader;
	ArrayOf(Piece) pieces; /* by offset */
	int current;
	bool is_new; /* its ranges are neither joined nor cut yet */
} Lane;

typedef ArrayOf(Lane *) LaneArray;

typedef struct ObjectInput
{
	InputFile file;
	MemoryContext context;
	ObjectStore *store;
	Piece tail; /* empty, and at the end, if the file was opened for an earlier part */
	LaneArray lanes;
	int new_lane_count;
	Piece strays[STRAY_COUNT]; /* the newest first */
	RangeSpill *spill;		   /* NULL until it is needed */
} ObjectInput;

static int64
end_of(FileRange range)
{
	return range.offset + range.size;
}

static bool
holds(const Piece *piece, int64 offset)
{
	return offset >= piece->range.offset && offset < end_of(piece->range);
}

static int64
tail_size(int64 likely_size)
{
	int64 size = likely_size <= WHOLE_OBJECT_SIZE ? likely_size
												  : Min(likely_size / TAIL_FRACTION, LARGE_PIECE);

	return Max(Min(size, ahead_room() / PIECES_AHEAD), SMALL_PIECE);
}

static ObjectCall *
start_range(ObjectStore *store, const Origin *origin, FileRange range)
{
	ObjectCall *call =
		object_call_start(store, &(ObjectRequest){OBJECT_GET, origin, .range = range});

	ahead_charge(call, range.size);
	return call;
}

static ObjectCall *
start_tail(ObjectStore *store, const Origin *origin, int64 likely_size)
{
	return start_range(store, origin, (FileRange){FROM_END, tail_size(likely_size)});
}

void
object_prefetch_tail(ObjectStore *store, const Origin *origin, int64 likely_size)
{
	if (ahead_wants(store, (Prefetch){PREFETCH_TAIL}, origin, tail_size(likely_size)))
		ahead_offer(start_tail(store, origin, likely_size), (Prefetch){PREFETCH_TAIL});
}

/* The range comes from another file, so it can be anything. */
static FileRange
first_piece_of(FileRange range)
{
	return (FileRange){Min(Max(range.offset, 0), PG_INT64_MAX - LARGE_PIECE),
					   Min(Max(range.size, 1), LARGE_PIECE)};
}

void
object_prefetch_part(ObjectStore *store, const Origin *origin, FileRange part)
{
	Prefetch what = {PREFETCH_PART, part};

	if (ahead_wants(store, what, origin, first_piece_of(part).size))
		ahead_offer(start_range(store, origin, first_piece_of(part)), what);
}

static ObjectCall *
first_call(ObjectStore *store, const Origin *origin, int64 likely_size, const FileRange *part)
{
	Prefetch what = part != NULL ? (Prefetch){PREFETCH_PART, *part} : (Prefetch){PREFETCH_TAIL};
	ObjectCall *call = ahead_claim(store, what, origin);

	if (call != NULL)
		return call;
	return part != NULL ? start_range(store, origin, first_piece_of(*part))
						: start_tail(store, origin, likely_size);
}

/* The first reply tells the object's size. */
InputFile *
object_open(Store *store, const Origin *origin, int64 likely_size, const FileRange *part)
{
	ObjectCall *call = first_call(as_object_store(store), origin, likely_size, part);
	ObjectInput *input = palloc(sizeof(ObjectInput));
	ObjectPart got;
	Piece first;

	origin_trace(origin, "reading");
	if (!object_call_wait_for_part(call, &got))
		return NULL;
	first = (Piece){{got.offset, (int64) got.bytes.size}, call, got.bytes.data};
	*input = (ObjectInput){{.origin = origin, .size = got.object_size},
						   CurrentMemoryContext,
						   call->store,
						   .tail.range.offset = got.object_size};
	if (end_of(first.range) == input->file.size)
		input->tail = first;
	else
		input->strays[0] = first;
	return &input->file;
}

static void
start_piece(const ObjectInput *input, Piece *piece)
{
	MemoryContext caller;

	if (piece->call != NULL)
		return;
	caller = MemoryContextSwitchTo(input->context);
	piece->call = start_range(input->store, input->file.origin, piece->range);
	MemoryContextSwitchTo(caller);
}

static void
await_piece(const ObjectInput *input, Piece *piece)
{
	MemoryContext caller;
	ObjectPart part;

	if (piece->data != NULL)
		return;
	caller = MemoryContextSwitchTo(piece->call->context);
	if (!object_call_wait_for_part(piece->call, &part))
		fail_missing(input->file.origin);
	MemoryContextSwitchTo(caller);
	if (part.object_size != input->file.size)
		fail_damaged(input->file.origin, "its size changed while it was being read");
	if (part.offset != piece->range.offset || (int64) part.bytes.size != piece->range.size)
		object_call_fail_garbled(piece->call);
	piece->data = part.bytes.data;
}

static void
drop_piece(Piece *piece)
{
	if (piece->call != NULL)
		object_call_end(piece->call);
	piece->call = NULL;
	piece->data = NULL;
}

/* Not if the tail is the whole object. */
bool
object_reads_ahead(const InputFile *file)
{
	return settings.read_ahead && ((const ObjectInput *) file)->tail.range.offset > 0;
}

static Lane *
provide_lane(ObjectInput *input, const void *reader)
{
	array_each(lane, input->lanes)
		if (lane->reader == reader)
			return lane;
	array_push(input->lanes, palloc0(sizeof(Lane)));
	array_last(input->lanes)->reader = reader;
	return array_last(input->lanes);
}

/* Takes in a range that starts in the piece, or shortly after it. */
static bool
join(Piece *piece, FileRange range, int64 limit)
{
	int64 size = Max(end_of(piece->range), end_of(range)) - piece->range.offset;

	if (range.offset - end_of(piece->range) > JOINED_GAP || size > limit)
		return false;
	piece->range.size = size;
	return true;
}

/* A range that is out of order is left out. */
static void
extend_lane(Lane *lane, FileRange range)
{
	Piece *last = lane->pieces.count > 0 ? &array_last(lane->pieces) : NULL;

	if (last == NULL || (range.offset >= last->range.offset && !join(last, range, PG_INT64_MAX)))
		array_push(lane->pieces, (Piece){range});
}

void
object_expect(InputFile *file, const void *reader, const FileRange *ranges, int count)
{
	ObjectInput *input = (ObjectInput *) file;
	MemoryContext caller = MemoryContextSwitchTo(input->context);
	Lane *lane = provide_lane(input, reader);
	int64 end = input->tail.range.offset;

	for (int i = 0; i < lane->pieces.count; i++)
		drop_piece(&lane->pieces.items[i]);
	lane->pieces.count = lane->current = 0;
	input->new_lane_count += !lane->is_new;
	lane->is_new = true;

	/* The ranges come from the file, so they can be anything. */
	for (const FileRange *range = ranges; range < ranges + count; range++)
		if (range->offset >= 0 && range->offset < end && range->size > 0)
			extend_lane(lane, (FileRange){range->offset, Min(range->size, end - range->offset)});
	MemoryContextSwitchTo(caller);
}

static void
cut_lane(Lane *lane, int64 piece_size)
{
	Lane whole = *lane;

	lane->pieces = (__typeof__(lane->pieces)){0};
	array_each(piece, whole.pieces)
		for (int64 done = 0; done < piece.range.size; done += piece_size)
			array_push(lane->pieces, (Piece){{piece.range.offset + done,
											  Min(piece.range.size - done, piece_size)}});
	pfree(whole.pieces.items);
}

static void
start_if_room(const ObjectInput *input, Lane *lane, int place)
{
	if (place < lane->pieces.count && lane->pieces.items[place].range.size <= ahead_room())
		start_piece(input, &lane->pieces.items[place]);
}

static int
by_offset(const void *a, const void *b, void *unused)
{
	int64 first = ((const Piece *) a)->range.offset;
	int64 second = ((const Piece *) b)->range.offset;

	return (first > second) - (first < second);
}

static int
by_first_offset(const void *a, const void *b, void *unused)
{
	return by_offset((*(Lane *const *) a)->pieces.items, (*(Lane *const *) b)->pieces.items, NULL);
}

static void
start_lanes(const ObjectInput *input, LaneArray lanes)
{
	int64 piece_size =
		Min(Max(ahead_room() / PIECES_AHEAD / input->new_lane_count, SMALL_PIECE), LARGE_PIECE);
	Piece *shared = NULL;

	/* Neighbouring lanes of one small piece share a request. The first of them holds the piece. */
	array_each(lane, lanes)
	{
		cut_lane(lane, piece_size);
		if (lane->pieces.count > 1)
			shared = NULL;
		else if (shared != NULL && join(shared, lane->pieces.items[0].range, piece_size))
			lane->pieces.count = 0;
		else
			shared = &lane->pieces.items[0];
	}
	for (int place = 0; place < PIECES_AHEAD; place++)
		array_each(lane, lanes)
			start_if_room(input, lane, place);
}

static bool
must_spill(LaneArray lanes)
{
	int64 room = ahead_room();

	if (lanes.count <= MAX_LANES_IN_MEMORY)
		return false;
	array_each(lane, lanes)
		array_each(piece, lane->pieces)
			if ((room -= piece.range.size) < 0)
				return true;
	return false;
}

/* Empties the lanes. */
static Lane
merge_lanes(LaneArray lanes)
{
	Lane unsorted = {0};
	Lane merged = {0};

	array_each(lane, lanes)
	{
		array_push_all(unsorted.pieces, lane->pieces);
		lane->pieces.count = 0;
	}
	array_sort(unsorted.pieces, by_offset, NULL);
	array_each(piece, unsorted.pieces)
		extend_lane(&merged, piece.range);
	pfree(unsorted.pieces.items);
	return merged;
}

/* Fetches all their ranges now, in large pieces, into the temporary file. */
static void
spill_lanes(ObjectInput *input, LaneArray lanes)
{
	Lane all = merge_lanes(lanes);

	cut_lane(&all, LARGE_PIECE);
	if (input->spill == NULL)
		input->spill = range_spill_create();
	range_spill_clear(input->spill);
	for (int place = 0; place < all.pieces.count; place++)
	{
		Piece *piece = &all.pieces.items[place];

		start_piece(input, piece);
		for (int ahead = 1; ahead < SPILLED_PIECES_AHEAD; ahead++)
			start_if_room(input, &all, place + ahead);
		await_piece(input, piece);
		range_spill_add(input->spill, piece->range.offset,
						bytes_of(piece->data, piece->range.size));
		drop_piece(piece);
	}
	pfree(all.pieces.items);
}

void
object_fetch_expected(InputFile *file)
{
	ObjectInput *input = (ObjectInput *) file;
	LaneArray fresh = {0};
	MemoryContext caller;

	if (input->new_lane_count == 0)
		return;
	caller = MemoryContextSwitchTo(input->context);
	array_each(lane, input->lanes)
	{
		if (lane->is_new && lane->pieces.count > 0)
			array_push(fresh, lane);
		lane->is_new = false;
	}
	array_sort(fresh, by_first_offset, NULL);
	if (must_spill(fresh))
		spill_lanes(input, fresh);
	else
		start_lanes(input, fresh);
	input->new_lane_count = 0;
	if (fresh.items != NULL)
		pfree(fresh.items);
	MemoryContextSwitchTo(caller);
	http_advance();
}

/*
 * Returns the lane's piece that holds the offset, or NULL, and moves the lane on to it. While there
 * is room, one piece is kept behind it: a Parquet reader goes back to a dictionary page after it
 * has read the header of the page that follows.
 */
static Piece *
enter_lane(const ObjectInput *input, Lane *lane, int64 offset)
{
	int first = Max(lane->current - 1, 0);
	int place = first;

	if (lane->pieces.count == 0 || offset >= end_of(array_last(lane->pieces).range))
		return NULL;
	while (offset >= end_of(lane->pieces.items[place].range))
		place++;
	if (!holds(&lane->pieces.items[place], offset))
		return NULL;
	lane->current = Max(lane->current, place);
	for (; first < place - (ahead_room() > 0); first++)
		drop_piece(&lane->pieces.items[first]);
	start_piece(input, &lane->pieces.items[place]);
	for (int ahead = 1; ahead < PIECES_AHEAD; ahead++)
		start_if_room(input, lane, lane->current + ahead);
	return &lane->pieces.items[place];
}

/* Pieces grow while reads follow one another, as in a file that is read from start to end. */
static Piece *
fetch_stray(ObjectInput *input, int64 offset, int64 needed)
{
	FileRange last = input->strays[0].range;
	bool follows = offset >= last.offset && offset - end_of(last) <= last.size;
	int64 size =
		settings.read_ahead ? Max(Min(follows ? last.size * 2 : 0, ahead_room()), SMALL_PIECE) : 0;
	int kept = ahead_room() > 0 ? STRAY_COUNT - 1 : 0;

	for (int i = kept; i < STRAY_COUNT; i++)
		drop_piece(&input->strays[i]);
	memmove(&input->strays[1], &input->strays[0], (STRAY_COUNT - 1) * sizeof(Piece));
	size = Min(Max(size, needed), LARGE_PIECE);
	input->strays[0] = (Piece){{offset, Min(size, input->tail.range.offset - offset)}};
	start_piece(input, &input->strays[0]);
	return &input->strays[0];
}

static Piece *
find_piece(ObjectInput *input, int64 offset)
{
	Piece *piece;

	if (holds(&input->tail, offset))
		return &input->tail;
	array_each(lane, input->lanes)
		if ((piece = enter_lane(input, lane, offset)) != NULL)
			return piece;
	for (piece = input->strays; piece < input->strays + STRAY_COUNT; piece++)
		if (piece->call != NULL && holds(piece, offset))
			return piece;
	return NULL;
}

/* Copies as much of the wanted range as lies in one piece, and returns how much that was. */
static int64
read_start(ObjectInput *input, FileRange wanted, uint8 *out)
{
	int64 size;
	Piece *piece;

	if (!holds(&input->tail, wanted.offset))
		object_fetch_expected(&input->file);
	if (input->spill != NULL && (size = range_spill_read(input->spill, wanted, out)) > 0)
		return size;
	piece = find_piece(input, wanted.offset);

	/* A long read that nobody announced gets a lane, so that its pieces come side by side. */
	if (piece == NULL && wanted.size > LARGE_PIECE && settings.read_ahead)
	{
		object_expect(&input->file, input, &wanted, 1);
		object_fetch_expected(&input->file);
		piece = find_piece(input, wanted.offset);
	}
	if (piece == NULL)
		piece = fetch_stray(input, wanted.offset, wanted.size);
	await_piece(input, piece);
	size = Min(wanted.size, end_of(piece->range) - wanted.offset);
	memcpy(out, piece->data + (wanted.offset - piece->range.offset), size);
	return size;
}

void
object_read(InputFile *file, FileRange range, uint8 *out)
{
	for (int64 done = 0; done < range.size;)
		done += read_start((ObjectInput *) file,
						   (FileRange){range.offset + done, range.size - done}, out + done);

	/*
	 * No thread drains the sockets of the pieces in flight, so reads must. Those of pages come
	 * often enough for that; the small ones of page headers would make it too costly.
	 */
	if (range.size >= KILOBYTE)
		http_advance();
}
