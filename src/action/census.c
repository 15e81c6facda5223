/*
 * Holders are numbered as they are read, and each manifest knows the spans of numbers that list it.
 * The sort brings together all that manifests say of one file. A holder uses the file if, for some
 * identity, it lists more ADDs than DELETEs. Nothing is assumed about how snapshots follow from
 * each other, which rollbacks and branches would upset.
 *
 * Files are matched by name. That does not depend on how a writer spelled a folder, and where it
 * errs, it keeps a file.
 */
#include "action/census.h"

#include "base/progress.h"
#include "base/sorter.h"
#include "table/file_names.h"
#include "table/manifest_reader.h"
#include "table/options.h"
#include "table/paths.h"
#include "vector/value.h"

#define MAX_PASSES 20
#define FILES_IN_FLIGHT 16

/* Java's expiration removes a snapshot's manifests first, and the snapshot a little later. */
#define VANISH_WAIT_MILLIS 2000
#define VANISH_POLL_MILLIS 100

/* A record is a tier, a key, a NUL and one of these. */
typedef enum RecordKind
{
	RECORD_MENTION,
	RECORD_CANDIDATE
} RecordKind;

typedef enum ManifestContent
{
	CONTENT_DATA,
	CONTENT_CHANGELOG,
	CONTENT_INDEX
} ManifestContent;

/* The holders from first up to, and without, end. */
typedef struct Span
{
	int first;
	int end;
} Span;

/* A file of manifest/ or statistics/ that some holder names. */
typedef struct NamedFile
{
	int number;
	bool was_read;
	ArrayOf(Span) holders;
} NamedFile;

typedef struct KnownHolder
{
	Holder holder;
	const char *base_list; /* ids and names are used again, so this tells what was read */
	const Origin *missing; /* a file that it needs and lacks, or NULL */
} KnownHolder;

struct Census
{
	MemoryContext context;
	Table *table;
	const TableSchema *schema;
	Sorter *sorter;
	StringInfo record;
	StringInfo identity;
	ArrayOf(KnownHolder *) holders;
	Map *holders_by_path;
	ArrayOf(NamedFile *) files;
	Map *files_by_name;
	int64 latest_id; /* when the census began */
	bool is_strict;
};

/* At this holder, a file's ADDs less its DELETEs change by this much. */
typedef struct Edge
{
	int holder;
	int change;
} Edge;

typedef struct Sweep
{
	Census *census;
	int *current_before; /* how many of the holders before each are the latest snapshot, or later */
	int64 *pin_changes;	 /* how many more pinned files each holder has than the one before */
	Pinned pinned;

	/* Of the key at hand. */
	StringInfo key;
	StringInfo identity;
	StringInfo last_path;
	ArrayOf(Edge) edges;
	ArrayOf(Span) users;
	int64 data_size; /* NULL_INTEGER if it is no data file */
} Sweep;

Census *
census_create(Table *table, const TableSchema *schema, bool is_strict)
{
	Census *census = palloc(sizeof(Census));

	*census = (Census){.context = CurrentMemoryContext,
					   .table = table,
					   .schema = schema,
					   .sorter = sorter_create(),
					   .record = makeStringInfo(),
					   .identity = makeStringInfo(),
					   .holders_by_path = map_create(),
					   .files_by_name = map_create(),
					   .latest_id = table_last_id(table, "snapshot", SNAPSHOT_PREFIX),
					   .is_strict = is_strict};
	return census;
}

static StringInfo
begin_record(const Census *census, FileTier tier, const char *key, RecordKind kind)
{
	resetStringInfo(census->record);
	append_byte(census->record, tier);
	append_bytes(census->record, key, strlen(key) + 1);
	append_byte(census->record, kind);
	return census->record;
}

static const char *
base_name(const char *path)
{
	return strrchr(path, '/') + 1;
}

/* A name without a UUID can recur in other folders. */
static const char *
entry_key(const Census *census, const ManifestEntry *entry)
{
	return name_has_uuid(entry->file.name)
			   ? entry->file.name
			   : data_file_origin(census->table, census->schema, entry)->path;
}

void
census_propose(Census *census, Candidate candidate, const ManifestEntry *owner)
{
	const char *key = owner != NULL ? entry_key(census, owner) : base_name(candidate.path);
	StringInfo record = begin_record(census, candidate.tier, key, RECORD_CANDIDATE);

	append_string(record, candidate.path);
	append_zigzag(record, candidate.size);
	append_zigzag(record, candidate.modified_millis);
	sorter_add(census->sorter, bytes_of_buffer(record));
}

static void
add_mention(const Census *census, const char *key, Bytes identity, const NamedFile *manifest,
			EntryKind kind, int64 data_size)
{
	StringInfo record = begin_record(census, TIER_LEAF, key, RECORD_MENTION);

	append_sized(record, identity);
	append_zigzag(record, manifest->number);
	append_byte(record, kind);
	append_zigzag(record, data_size);
	sorter_add(census->sorter, bytes_of_buffer(record));
}

/* Notes that the holder being read names the file. */
static NamedFile *
name_file(Census *census, const char *name)
{
	MemoryContext caller = MemoryContextSwitchTo(census->context);
	NamedFile *file = map_get(census->files_by_name, bytes_of_string(name));
	int holder = census->holders.count - 1;

	if (file == NULL)
	{
		file = palloc0(sizeof(NamedFile));
		file->number = census->files.count;
		array_push(census->files, file);
		map_put(census->files_by_name, bytes_copy(bytes_of_string(name)), file);
	}
	if (file->holders.count > 0 && array_last(file->holders).end >= holder)
		array_last(file->holders).end = holder + 1;
	else
		array_push(file->holders, (Span){holder, holder + 1});
	MemoryContextSwitchTo(caller);
	return file;
}

/*
 * Java removes a snapshot's changelog even if a branch has a copy of the snapshot, and a long-lived
 * changelog's manifests before the changelog. Neither is damage.
 */
static void
note_missing(Census *census, const char *name, ManifestContent content)
{
	KnownHolder *known = array_last(census->holders);
	MemoryContext caller = MemoryContextSwitchTo(census->context);

	if (known->missing == NULL && content != CONTENT_CHANGELOG &&
		known->holder.kind != HOLDER_CHANGELOG)
		known->missing = table_file(census->table, census->table->root, "manifest", name);
	MemoryContextSwitchTo(caller);
}

static void
check_fields(const Census *census, const Provenance *record)
{
	if (census->is_strict && record->unknown_field != NULL)
		fail_unsupported_file(record->origin, "the field \"%s\", which may name files",
							  record->unknown_field);
}

static void
mention_entry(const Census *census, const ManifestEntry *entry, const NamedFile *manifest,
			  ManifestContent content)
{
	Bytes identity =
		content == CONTENT_DATA ? entry_identity(entry, census->identity) : bytes_of_string("");

	check_fields(census, &entry->provenance);
	add_mention(census, entry_key(census, entry), identity, manifest, entry->kind,
				entry->file.size);
	array_each(name, entry->file.extra_files)
		add_mention(census, name, identity, manifest, entry->kind, NULL_INTEGER);
}

static bool
read_manifest(const Census *census, const ManifestMeta *manifest, const NamedFile *file,
			  ManifestContent content)
{
	MemoryContext context = context_create("Paimon census of a manifest");
	MemoryContext caller = MemoryContextSwitchTo(context);
	ManifestReader *reader = manifest_open_if_present(census->table, manifest);

	if (reader != NULL)
		for (const ManifestEntry *entry; (entry = manifest_next(reader)) != NULL;)
			mention_entry(census, entry, file, content);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return reader != NULL;
}

static void
read_manifests(Census *census, ManifestMetaArray manifests, ManifestContent content)
{
	MemoryContext context = context_create("Paimon census of manifests");
	MemoryContext caller = MemoryContextSwitchTo(context);

	array_each(manifest, manifests)
		if (!name_file(census, manifest->name)->was_read)
			manifest_prefetch(census->table, manifest->name, manifest->size);
	array_each(manifest, manifests)
	{
		NamedFile *file = name_file(census, manifest->name);

		CHECK_FOR_INTERRUPTS();
		check_fields(census, &manifest->provenance);
		array_each(name, manifest->extra_files)
			name_file(census, name);
		if (!file->was_read)
			file->was_read = read_manifest(census, manifest, file, content);
		if (!file->was_read)
			note_missing(census, manifest->name, content);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

static void
read_list(Census *census, ManifestListName list, ManifestContent content)
{
	ManifestMetaArray all = {0};

	name_file(census, list.name);
	if (!manifest_list_read_if_present(census->table, list, &all))
		note_missing(census, list.name, content);
	for (int i = 0; i < all.count; i += FILES_IN_FLIGHT)
		read_manifests(census,
					   (ManifestMetaArray){all.items + i, Min(all.count - i, FILES_IN_FLIGHT)},
					   content);
}

static void
read_index_manifest(Census *census, const TableSnapshot *snapshot)
{
	NamedFile *file = name_file(census, snapshot->index_manifest);
	IndexEntryArray entries = {0};

	if (!file->was_read)
		file->was_read =
			index_entries_read_if_present(census->table, snapshot->index_manifest, &entries);
	if (!file->was_read)
		note_missing(census, snapshot->index_manifest, CONTENT_INDEX);
	array_each(entry, entries)
	{
		check_fields(census, &entry->provenance);
		add_mention(census, entry->name, bytes_of_string(""), file, ENTRY_ADD, NULL_INTEGER);
	}
}

static void
add_holder(Census *census, const Holder *holder, const TableSnapshot *snapshot)
{
	MemoryContext caller = MemoryContextSwitchTo(census->context);
	KnownHolder *known = palloc0(sizeof(KnownHolder));

	known->holder = *holder;
	known->holder.branch = holder->branch != NULL ? pstrdup(holder->branch) : NULL;
	known->holder.name = pstrdup(holder->name);
	known->holder.file = origin_create(census->table->name, pstrdup(holder->file->path));
	known->base_list = pstrdup(snapshot->base.name);
	array_push(census->holders, known);
	map_put(census->holders_by_path, bytes_of_string(known->holder.file->path), known);
	MemoryContextSwitchTo(caller);

	if (holder->needs_data)
	{
		manifest_prefetch(census->table, snapshot->delta.name, snapshot->delta.size);
		read_list(census, snapshot->base, CONTENT_DATA);
		read_list(census, snapshot->delta, CONTENT_DATA);
	}
	if (holder->kind != HOLDER_TAG && snapshot->changelog.name != NULL)
		read_list(census, snapshot->changelog, CONTENT_CHANGELOG);
	if (holder->kind != HOLDER_CHANGELOG && snapshot->index_manifest != NULL)
		read_index_manifest(census, snapshot);
	if (holder->kind != HOLDER_CHANGELOG && snapshot->statistics != NULL)
		name_file(census, snapshot->statistics);
}

static void
name_holder(void *holder)
{
	errcontext("finding the files that %s needs", holder_describe(holder));
}

/* Returns false if the holder went before it could be read. */
static bool
read_holder(Census *census, const Holder *holder)
{
	ErrorContextCallback callback = {error_context_stack, name_holder,
									 unconstify(Holder *, holder)};
	const KnownHolder *known =
		map_get(census->holders_by_path, bytes_of_string(holder->file->path));
	MemoryContext context = context_create("Paimon census of a holder");
	MemoryContext caller = MemoryContextSwitchTo(context);
	Bytes text;

	CHECK_FOR_INTERRUPTS();
	error_context_stack = &callback;
	text = table_read_settled(census->table, holder->file);
	if (text.data != NULL)
	{
		const TableSnapshot *snapshot = snapshot_parse(text, holder->file);

		if (known == NULL || known->missing != NULL || known->holder.kind != holder->kind ||
			strcmp(known->base_list, snapshot->base.name) != 0)
			add_holder(census, holder, snapshot);
	}
	error_context_stack = callback.previous;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return text.data != NULL || known != NULL;
}

/* A holder may lack files only because it is being removed. */
static void
await_vanishing(const Census *census, const KnownHolder *known, int *patience_millis)
{
	while (storage_exists(census->table->catalog.storage, known->holder.file))
	{
		if (*patience_millis <= 0)
			ereport(
				ERROR, errcode(ERRCODE_UNDEFINED_FILE),
				errmsg("could not tell which files %s of Paimon table \"%s\" needs",
					   holder_describe(&known->holder), census->table->name),
				errdetail("File \"%s\" is missing.", known->missing->path),
				errhint(
					"If another job is expiring snapshots, try again. Otherwise restore the file, or expire or delete what lacks it."));
		clock_sleep(VANISH_POLL_MILLIS);
		*patience_millis -= VANISH_POLL_MILLIS;
	}
}

static HolderArray
holders_that_stay(const Census *census, int64 first_id, bool as_changelogs)
{
	HolderArray all = holders_list(census->table);
	HolderArray holders = {0};

	array_each(holder, all)
	{
		if (holder.kind == HOLDER_SNAPSHOT && holder.branch == NULL && holder.id < first_id)
		{
			if (!as_changelogs)
				continue;
			holder.kind = HOLDER_CHANGELOG;
			holder.needs_data = !produces_changelog(census->schema);
		}
		array_push(holders, holder);
	}
	return holders;
}

/* Returns false if a holder went meanwhile. What took its place may then have been missed. */
static bool
read_holders(Census *census, HolderArray holders)
{
	MemoryContext context = context_create("Paimon census of holders");
	MemoryContext caller = MemoryContextSwitchTo(context);
	int first_new = census->holders.count;
	int patience_millis = VANISH_WAIT_MILLIS;
	bool is_complete = true;

	progress_expect(holders.count);
	for (int first = 0; first < holders.count; first += FILES_IN_FLIGHT)
	{
		int end = Min(first + FILES_IN_FLIGHT, holders.count);

		for (int i = first; i < end; i++)
			storage_prefetch(census->table->catalog.storage, holders.items[i].file, NULL_INTEGER);
		for (int i = first; i < end; i++)
			is_complete &= read_holder(census, &holders.items[i]);
		MemoryContextReset(context);
		progress_advance(end - first);
	}
	MemoryContextSwitchTo(caller);
	for (int i = first_new; i < census->holders.count; i++)
		if (census->holders.items[i]->missing != NULL)
		{
			await_vanishing(census, census->holders.items[i], &patience_millis);
			is_complete = false;
		}
	return is_complete;
}

void
census_take(Census *census, int64 first_id, bool as_changelogs)
{
	for (int pass = 0; pass < MAX_PASSES; pass++)
	{
		MemoryContext context = context_create("Paimon census pass");
		MemoryContext caller = MemoryContextSwitchTo(context);
		bool is_complete = read_holders(census, holders_that_stay(census, first_id, as_changelogs));

		MemoryContextSwitchTo(caller);
		MemoryContextDelete(context);
		if (is_complete)
			return;
	}
	ereport(
		ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
		errmsg(
			"could not tell which files Paimon table \"%s\" needs: %d times, a snapshot or tag was listed and could not be found",
			census->table->name, MAX_PASSES),
		errhint("Try again when no other job is expiring snapshots."));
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

static void
finish_key(Sweep *sweep)
{
	bool is_pinned;

	finish_identity(sweep);
	is_pinned = sweep->users.count > 0 && sweep->data_size != NULL_INTEGER;
	array_each(span, sweep->users)
		is_pinned &= sweep->current_before[span.first] == sweep->current_before[span.end];
	if (is_pinned)
	{
		sweep->pinned.file_count++;
		sweep->pinned.bytes += sweep->data_size;
		array_each(span, sweep->users)
		{
			sweep->pin_changes[span.first]++;
			sweep->pin_changes[span.end]--;
		}
	}
	sweep->users.count = 0;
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

	if (replace_contents(sweep->identity, cursor_sized(record)))
		finish_identity(sweep);
	manifest = sweep->census->files.items[cursor_zigzag(record)];
	change = cursor_byte(record) == ENTRY_ADD ? 1 : -1;
	sweep->data_size = cursor_zigzag(record);
	array_each(span, manifest->holders)
	{
		array_push(sweep->edges, (Edge){span.first, change});
		array_push(sweep->edges, (Edge){span.end, -change});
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
		   map_get(sweep->census->files_by_name, bytes_of_string(base_name(candidate->path))) ==
			   NULL;
}

static Sweep
begin_sweep(Census *census)
{
	int count = census->holders.count;
	Sweep sweep = {.census = census,
				   .current_before = palloc0((count + 1) * sizeof(int)),
				   .pin_changes = palloc0((count + 1) * sizeof(int64)),
				   .key = makeStringInfo(),
				   .identity = makeStringInfo(),
				   .last_path = makeStringInfo(),
				   .data_size = NULL_INTEGER};

	for (int i = 0; i < count; i++)
	{
		const Holder *holder = &census->holders.items[i]->holder;

		sweep.current_before[i + 1] =
			sweep.current_before[i] + (holder->kind == HOLDER_SNAPSHOT && holder->branch == NULL &&
									   holder->id >= census->latest_id);
	}
	return sweep;
}

Pinned
census_sweep(Census *census, void (*visit)(const Candidate *, void *), void *argument)
{
	Sweep sweep = begin_sweep(census);
	int64 pins = 0;

	sorter_sort(census->sorter);
	for (Bytes item; (item = sorter_next(census->sorter)).data != NULL;)
	{
		Cursor record = cursor_over(item, census->schema->origin);
		Bytes key = cursor_take(&record, 1 + strlen((const char *) item.data + 1) + 1);
		Candidate candidate;

		if (replace_contents(sweep.key, key))
			finish_key(&sweep);
		if (cursor_byte(&record) == RECORD_MENTION)
			sweep_mention(&sweep, &record);
		else if (sweep_candidate(&sweep, &record, &candidate))
			visit(&candidate, argument);
	}
	finish_key(&sweep);
	for (int i = 0; i < census->holders.count; i++)
		if ((pins += sweep.pin_changes[i]) > 0)
			array_push(sweep.pinned.holders, census->holders.items[i]->holder);
	return sweep.pinned;
}
