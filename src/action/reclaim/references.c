/*
 * Each manifest knows the spans of holders that list it, and the sort brings together all that
 * manifests say of one file. A holder uses the file if, for some identity, it lists more ADDs than
 * DELETEs. Nothing is assumed about how snapshots follow from each other, which rollbacks and
 * branches would upset.
 */
#include "action/reclaim/references.h"

#include "base/sorter.h"
#include "storage/storage.h"
#include "vector/value.h"

/* A record is a tier, a key, a NUL and one of these. */
typedef enum RecordKind
{
	RECORD_MENTION,
	RECORD_CANDIDATE
} RecordKind;

struct Ledger
{
	MemoryContext context;
	const Origin *origin;
	Sorter *sorter;
	StringInfo record;
	IntegerArray current_before; /* how many are current, before each holder and in all */
	ArrayOf(NamedFile *) files;
	Map *files_by_name;
	ArrayOf(const NamedFile *) statistics;
};

/* At this holder, a file's ADDs less its DELETEs change by this much. */
typedef struct Edge
{
	int holder;
	int change;
} Edge;

typedef struct Sweep
{
	const Ledger *ledger;
	int64 *pin_changes; /* how many more leftovers each holder has than the one before */
	Leftovers leftovers;

	/* Of the key at hand. */
	StringInfo key;
	StringInfo identity;
	StringInfo last_path;
	ArrayOf(Edge) edges;
	SpanArray users;
	SpanArray describers; /* they list an entry of it, which has its statistics */
	int64 data_size;
} Sweep;

Ledger *
ledger_create(const Origin *origin)
{
	Ledger *ledger = palloc(sizeof(Ledger));

	*ledger = (Ledger){.context = CurrentMemoryContext,
					   .origin = origin,
					   .sorter = sorter_create(),
					   .record = makeStringInfo(),
					   .files_by_name = map_create()};
	array_push(ledger->current_before, 0);
	return ledger;
}

static int
count_holders(const Ledger *ledger)
{
	return ledger->current_before.count - 1;
}

void
ledger_begin_holder(Ledger *ledger, bool is_current)
{
	MemoryContext caller = MemoryContextSwitchTo(ledger->context);
	int64 count = array_last(ledger->current_before) + is_current;

	array_push(ledger->current_before, count);
	MemoryContextSwitchTo(caller);
}

NamedFile *
ledger_name_file(Ledger *ledger, const char *name)
{
	MemoryContext caller = MemoryContextSwitchTo(ledger->context);
	NamedFile *file = map_get(ledger->files_by_name, bytes_of_string(name));
	int holder = count_holders(ledger) - 1;

	if (file == NULL)
	{
		file = palloc0(sizeof(NamedFile));
		file->number = ledger->files.count;
		array_push(ledger->files, file);
		map_put(ledger->files_by_name, bytes_copy(bytes_of_string(name)), file);
	}
	if (file->holders.count > 0 && array_last(file->holders).end >= holder)
		array_last(file->holders).end = holder + 1;
	else
		array_push(file->holders, (Span){holder, holder + 1});
	MemoryContextSwitchTo(caller);
	return file;
}

void
ledger_name_statistics(Ledger *ledger, const char *name)
{
	MemoryContext caller = MemoryContextSwitchTo(ledger->context);
	NamedFile *file = ledger_name_file(ledger, name);

	if (!file->was_read)
		array_push(ledger->statistics, file);
	file->was_read = true;
	MemoryContextSwitchTo(caller);
}

static StringInfo
begin_record(const Ledger *ledger, FileTier tier, const char *key, RecordKind kind)
{
	resetStringInfo(ledger->record);
	append_byte(ledger->record, tier);
	append_bytes(ledger->record, key, strlen(key) + 1);
	append_byte(ledger->record, kind);
	return ledger->record;
}

void
ledger_mention(const Ledger *ledger, const NamedFile *manifest, Mention mention)
{
	StringInfo record = begin_record(ledger, TIER_LEAF, mention.key, RECORD_MENTION);

	append_sized(record, mention.identity);
	append_zigzag(record, manifest->number);
	append_byte(record, mention.kind);
	append_zigzag(record, mention.data_size);
	sorter_add(ledger->sorter, bytes_of_buffer(record));
}

void
ledger_propose(const Ledger *ledger, Candidate candidate, const char *key)
{
	StringInfo record = begin_record(
		ledger, candidate.tier, key != NULL ? key : base_name(candidate.path), RECORD_CANDIDATE);

	append_string(record, candidate.path);
	append_zigzag(record, candidate.size);
	append_zigzag(record, candidate.modified_millis);
	sorter_add(ledger->sorter, bytes_of_buffer(record));
}

static int
by_holder(const void *a, const void *b, void *unused)
{
	return THREE_WAY(((const Edge *) a)->holder, ((const Edge *) b)->holder);
}

/* Turns the edges of one identity into the spans of holders that use it. */
static void
finish_identity(Sweep *sweep)
{
	int surplus = 0;

	array_sort(sweep->edges, by_holder, NULL);
	for (int i = 0; i + 1 < sweep->edges.count; i++)
	{
		Span span = {sweep->edges.items[i].holder, sweep->edges.items[i + 1].holder};

		surplus += sweep->edges.items[i].change;
		if (surplus > 0 && span.first < span.end)
			array_push(sweep->users, span);
	}
	sweep->edges.count = 0;
}

/* Blames the holders, unless there are none or a current one is among them. */
static bool
pin_if_outdated(const Sweep *sweep, SpanArray holders)
{
	const int64 *current_before = sweep->ledger->current_before.items;

	array_each(span, holders)
		if (current_before[span.first] != current_before[span.end])
			return false;
	array_each(span, holders)
	{
		sweep->pin_changes[span.first]++;
		sweep->pin_changes[span.end]--;
	}
	return holders.count > 0;
}

static void
finish_key(Sweep *sweep)
{
	finish_identity(sweep);
	if (sweep->data_size != NULL_INTEGER)
	{
		pin_if_outdated(sweep, sweep->describers);
		if (pin_if_outdated(sweep, sweep->users))
		{
			sweep->leftovers.file_count++;
			sweep->leftovers.bytes += sweep->data_size;
		}
	}
	sweep->users.count = sweep->describers.count = 0;
	sweep->data_size = NULL_INTEGER;
	resetStringInfo(sweep->last_path);
}

/* Keeps the bytes in the buffer, and returns whether it held others. */
static bool
replace_contents(StringInfo buffer, Bytes bytes)
{
	if (bytes_equal(bytes_of_buffer(buffer), bytes))
		return false;
	resetStringInfo(buffer);
	append_bytes(buffer, bytes.data, bytes.size);
	return true;
}

static void
sweep_mention(Sweep *sweep, Cursor *record)
{
	const NamedFile *manifest;
	int change;

	/* A file would be removed while in use if a candidate came before a mention of its key. */
	Assert(sweep->last_path->len == 0);
	if (replace_contents(sweep->identity, cursor_sized(record)))
		finish_identity(sweep);
	manifest = sweep->ledger->files.items[cursor_zigzag(record)];
	change = cursor_byte(record) == ENTRY_ADD ? 1 : -1;
	sweep->data_size = cursor_zigzag(record);
	array_each(span, manifest->holders)
	{
		array_push(sweep->edges, (Edge){span.first, change});
		array_push(sweep->edges, (Edge){span.end, -change});
		array_push(sweep->describers, span);
	}
}

/* Returns false if the file is needed, or has been visited. All mentions of its key have come. */
static bool
sweep_candidate(Sweep *sweep, Cursor *record, Candidate *candidate)
{
	bool is_new = replace_contents(sweep->last_path, cursor_sized(record));

	finish_identity(sweep);
	candidate->tier = (FileTier) sweep->key->data[0];
	candidate->path = sweep->last_path->data;
	candidate->size = cursor_zigzag(record);
	candidate->modified_millis = cursor_zigzag(record);
	return is_new && sweep->users.count == 0 &&
		   map_get(sweep->ledger->files_by_name, bytes_of_string(base_name(candidate->path))) ==
			   NULL;
}

Leftovers
ledger_sweep(Ledger *ledger, CandidateVisitor visit, void *argument)
{
	Sweep sweep = {.ledger = ledger,
				   .pin_changes = palloc0((count_holders(ledger) + 1) * sizeof(int64)),
				   .key = makeStringInfo(),
				   .identity = makeStringInfo(),
				   .last_path = makeStringInfo(),
				   .data_size = NULL_INTEGER};
	int64 pins = 0;

	sorter_sort(ledger->sorter);
	for (Bytes item; (item = sorter_next(ledger->sorter)).data != NULL;)
	{
		Cursor record = cursor_over(item, ledger->origin);
		Bytes key = cursor_take(&record, 1 + strlen((const char *) item.data + 1) + 1);
		Candidate candidate;

		Assert(bytes_compare(bytes_of_buffer(sweep.key), key) <= 0);
		if (replace_contents(sweep.key, key))
			finish_key(&sweep);
		if (cursor_byte(&record) == RECORD_MENTION)
			sweep_mention(&sweep, &record);
		else if (sweep_candidate(&sweep, &record, &candidate))
			visit(&candidate, argument);
	}
	finish_key(&sweep);
	array_each(file, ledger->statistics)
		pin_if_outdated(&sweep, file->holders);
	for (int i = 0; i < count_holders(ledger); i++)
		if ((pins += sweep.pin_changes[i]) > 0)
			array_push(sweep.leftovers.holders, i);
	return sweep.leftovers;
}
