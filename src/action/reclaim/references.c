/*
 * A manifest's entry does not by itself keep a file: a root uses the file only if, for some
 * identity, its manifests have more ADDs than DELETEs. Counting that for each root in turn would
 * take roots times files.
 *
 * But neighbouring snapshots share most manifests, so the roots that list a manifest form a few
 * spans. The sort brings together all mentions of one file. Each adds 1 or -1 over its manifest's
 * spans, and where the sum is positive the file is in use. Nothing is assumed about how one
 * snapshot follows from another, which rollbacks and branches would upset.
 */
#include "action/reclaim/references.h"

#include "base/sorter.h"
#include "storage/storage.h"
#include "vector/value.h"

/*
 * A sorted record begins with a tier, a key, a NUL and one of these. So a key's mentions come
 * before its candidates, and are grouped by identity.
 */
typedef enum RecordKind
{
	RECORD_MENTION,
	RECORD_CANDIDATE
} RecordKind;

struct References
{
	MemoryContext context;
	const Origin *origin;
	Sorter *sorter;
	StringInfo record;
	IntegerArray current_before; /* for each root, and at the end: the current roots before it */
	ArrayOf(NamedFile *) files;
	Map *files_by_name;
	ArrayOf(const NamedFile *) statistics;
};

/* From this root on, a file's ADDs less its DELETEs differ by this much. */
typedef struct Edge
{
	int gc_root;
	int change;
} Edge;

typedef struct Sweep
{
	const References *references;
	int64 *leftover_changes; /* how many more leftovers each root has than the one before */
	Leftovers leftovers;

	/* Of the key at hand. */
	StringInfo key;
	StringInfo identity;
	StringInfo last_path;
	ArrayOf(Edge) edges;
	SpanArray users;	  /* the roots in which the file is live */
	SpanArray describers; /* the roots with any entry for it, and so with its bounds */
	int64 data_size;
} Sweep;

References *
references_create(const Origin *origin)
{
	References *references = palloc(sizeof(References));

	*references = (References){.context = CurrentMemoryContext,
							   .origin = origin,
							   .sorter = sorter_create(),
							   .record = makeStringInfo(),
							   .files_by_name = map_create()};
	array_push(references->current_before, 0);
	return references;
}

static int
count_gc_roots(const References *references)
{
	return references->current_before.count - 1;
}

void
references_begin_gc_root(References *references, bool is_current)
{
	MemoryContext caller = MemoryContextSwitchTo(references->context);
	int64 count = array_last(references->current_before) + is_current;

	array_push(references->current_before, count);
	MemoryContextSwitchTo(caller);
}

NamedFile *
references_name_file(References *references, const char *name)
{
	MemoryContext caller = MemoryContextSwitchTo(references->context);
	NamedFile *file = map_get(references->files_by_name, bytes_of_string(name));
	int gc_root = count_gc_roots(references) - 1;

	if (file == NULL)
	{
		file = palloc0(sizeof(NamedFile));
		file->number = references->files.count;
		array_push(references->files, file);
		map_put(references->files_by_name, bytes_copy(bytes_of_string(name)), file);
	}
	if (file->gc_roots.count > 0 && array_last(file->gc_roots).end >= gc_root)
		array_last(file->gc_roots).end = gc_root + 1;
	else
		array_push(file->gc_roots, (Span){gc_root, gc_root + 1});
	MemoryContextSwitchTo(caller);
	return file;
}

void
references_name_statistics(References *references, const char *name)
{
	MemoryContext caller = MemoryContextSwitchTo(references->context);
	NamedFile *file = references_name_file(references, name);

	if (!file->was_read)
		array_push(references->statistics, file);
	file->was_read = true;
	MemoryContextSwitchTo(caller);
}

static StringInfo
begin_record(const References *references, FileTier tier, const char *key, RecordKind kind)
{
	resetStringInfo(references->record);
	append_byte(references->record, tier);
	append_bytes(references->record, key, strlen(key) + 1);
	append_byte(references->record, kind);
	return references->record;
}

void
references_mention(const References *references, const NamedFile *manifest, Mention mention)
{
	StringInfo record = begin_record(references, TIER_LEAF, mention.key, RECORD_MENTION);

	append_sized(record, mention.identity);
	append_zigzag(record, manifest->number);
	append_byte(record, mention.kind);
	append_zigzag(record, mention.data_size);
	sorter_add(references->sorter, bytes_of_buffer(record));
}

void
references_propose(const References *references, Candidate candidate, const char *key)
{
	StringInfo record =
		begin_record(references, candidate.tier, key != NULL ? key : base_name(candidate.path),
					 RECORD_CANDIDATE);

	append_string(record, candidate.path);
	append_zigzag(record, candidate.size);
	append_zigzag(record, candidate.modified_millis);
	sorter_add(references->sorter, bytes_of_buffer(record));
}

static int
by_gc_root(const void *a, const void *b, void *unused)
{
	return THREE_WAY(((const Edge *) a)->gc_root, ((const Edge *) b)->gc_root);
}

/* Turns the edges of one identity into the spans of roots that use it. */
static void
finish_identity(Sweep *sweep)
{
	int surplus = 0;

	array_sort(sweep->edges, by_gc_root, NULL);
	for (int i = 0; i + 1 < sweep->edges.count; i++)
	{
		Span span = {sweep->edges.items[i].gc_root, sweep->edges.items[i + 1].gc_root};

		surplus += sweep->edges.items[i].change;
		if (surplus > 0 && span.first < span.end)
			array_push(sweep->users, span);
	}
	sweep->edges.count = 0;
}

/*
 * Counts a leftover against these roots and returns true, unless there are none or a current one is
 * among them.
 */
static bool
blame_if_outdated(const Sweep *sweep, SpanArray gc_roots)
{
	const int64 *current_before = sweep->references->current_before.items;

	array_each(span, gc_roots)
		if (current_before[span.first] != current_before[span.end])
			return false;
	array_each(span, gc_roots)
	{
		sweep->leftover_changes[span.first]++;
		sweep->leftover_changes[span.end]--;
	}
	return gc_roots.count > 0;
}

static void
finish_key(Sweep *sweep)
{
	finish_identity(sweep);
	if (sweep->data_size != NULL_INTEGER)
	{
		blame_if_outdated(sweep, sweep->describers);
		if (blame_if_outdated(sweep, sweep->users))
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
	manifest = sweep->references->files.items[cursor_zigzag(record)];
	change = cursor_byte(record) == ENTRY_ADD ? 1 : -1;
	sweep->data_size = cursor_zigzag(record);
	array_each(span, manifest->gc_roots)
	{
		array_push(sweep->edges, (Edge){span.first, change});
		array_push(sweep->edges, (Edge){span.end, -change});
		array_push(sweep->describers, span);
	}
}

/*
 * Returns false if the file is needed, or has been visited. All mentions of its key have been seen.
 */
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
		   map_get(sweep->references->files_by_name, bytes_of_string(base_name(candidate->path))) ==
			   NULL;
}

Leftovers
references_sweep(References *references, CandidateVisitor visit, void *argument)
{
	Sweep sweep = {.references = references,
				   .leftover_changes = palloc0((count_gc_roots(references) + 1) * sizeof(int64)),
				   .key = makeStringInfo(),
				   .identity = makeStringInfo(),
				   .last_path = makeStringInfo(),
				   .data_size = NULL_INTEGER};
	int64 leftover_count = 0;

	sorter_sort(references->sorter);
	for (Bytes item; (item = sorter_next(references->sorter)).data != NULL;)
	{
		Cursor record = cursor_over(item, references->origin);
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
	array_each(file, references->statistics)
		blame_if_outdated(&sweep, file->gc_roots);
	for (int i = 0; i < count_gc_roots(references); i++)
		if ((leftover_count += sweep.leftover_changes[i]) > 0)
			array_push(sweep.leftovers.gc_roots, i);
	return sweep.leftovers;
}
