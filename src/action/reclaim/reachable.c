/*
 * The marking: reads the roots and their manifests, and tells references.c what they name.
 *
 * Files are matched by name, not by path. That does not depend on how a writer spelled a folder,
 * and where it errs, it keeps a file.
 */
#include "action/reclaim/reachable.h"

#include "base/progress.h"
#include "table/manifest/file_names.h"
#include "table/manifest/manifest_reader.h"
#include "table/manifest/paths.h"
#include "table/schema/options.h"

#define MAX_PASSES 20
#define FILES_IN_FLIGHT 16

/*
 * Java removes a snapshot's manifests first, and the snapshot a little later (ExpireSnapshotsImpl).
 * A root that lacks files gets this long to go.
 */
#define VANISH_WAIT_MILLIS 2000
#define VANISH_POLL_MILLIS 100

typedef enum ManifestContent
{
	CONTENT_DATA,
	CONTENT_CHANGELOG,
	CONTENT_INDEX
} ManifestContent;

typedef struct KnownGcRoot
{
	GcRoot gc_root;
	const char *base_list; /* tells it from a later root of the same id or name */
	const Origin *missing; /* a file that it needs and lacks, or NULL */
} KnownGcRoot;

struct Reachable
{
	MemoryContext context;
	Table *table;
	const TableSchema *schema;
	References *references;
	StringInfo identity;
	ArrayOf(KnownGcRoot *) gc_roots; /* in the order in which References numbers them */
	Map *gc_roots_by_path;
	int64 latest_id; /* when the marking began */
	bool is_strict;
};

Reachable *
reachable_create(Table *table, const TableSchema *schema, bool is_strict)
{
	Reachable *reachable = palloc(sizeof(Reachable));

	*reachable = (Reachable){.context = CurrentMemoryContext,
							 .table = table,
							 .schema = schema,
							 .references = references_create(schema->origin),
							 .identity = makeStringInfo(),
							 .gc_roots_by_path = map_create(),
							 .latest_id = table_last_id(table, "snapshot", SNAPSHOT_PREFIX),
							 .is_strict = is_strict};
	return reachable;
}

/* What a data file is matched by. A name without a UUID can recur in other folders. */
static const char *
entry_key(const Reachable *reachable, const ManifestEntry *entry)
{
	return name_has_uuid(entry->file.name)
			   ? entry->file.name
			   : data_file_origin(reachable->table, reachable->schema, entry)->path;
}

void
reachable_propose(Reachable *reachable, Candidate candidate, const ManifestEntry *owner)
{
	references_propose(reachable->references, candidate,
					   owner != NULL ? entry_key(reachable, owner) : NULL);
}

/*
 * Notes that the root being read lacks a file, unless a changelog is concerned. Java removes a
 * snapshot's changelog even if a branch has a copy of the snapshot, and a long-lived changelog's
 * manifests before the changelog itself. Neither is damage.
 */
static void
note_missing(Reachable *reachable, const char *name, ManifestContent content)
{
	KnownGcRoot *known = array_last(reachable->gc_roots);
	MemoryContext caller = MemoryContextSwitchTo(reachable->context);

	if (known->missing == NULL && content != CONTENT_CHANGELOG &&
		known->gc_root.kind != GC_ROOT_CHANGELOG)
		known->missing = table_file(reachable->table, reachable->table->root, "manifest", name);
	MemoryContextSwitchTo(caller);
}

static void
check_fields(const Reachable *reachable, const Provenance *record)
{
	if (reachable->is_strict && record->unknown_field != NULL)
		fail_unsupported_file(record->origin, "the field \"%s\", which may name files",
							  record->unknown_field);
}

static void
mention_entry(const Reachable *reachable, const ManifestEntry *entry, const NamedFile *manifest,
			  ManifestContent content)
{
	Bytes identity =
		content == CONTENT_DATA ? entry_identity(entry, reachable->identity) : bytes_of_string("");

	check_fields(reachable, &entry->provenance);
	references_mention(
		reachable->references, manifest,
		(Mention){entry_key(reachable, entry), identity, entry->kind, entry->file.size});
	array_each(name, entry->file.extra_files)
		references_mention(reachable->references, manifest,
						   (Mention){name, identity, entry->kind, NULL_INTEGER});
}

static bool
read_manifest(const Reachable *reachable, const ManifestMeta *manifest, const NamedFile *file,
			  ManifestContent content)
{
	MemoryContext context = context_create("Paimon marking a manifest");
	MemoryContext caller = MemoryContextSwitchTo(context);
	ManifestReader *reader = manifest_open_if_present(reachable->table, manifest);

	if (reader != NULL)
		for (const ManifestEntry *entry; (entry = manifest_next(reader)) != NULL;)
			mention_entry(reachable, entry, file, content);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return reader != NULL;
}

static void
read_manifests(Reachable *reachable, ManifestMetaArray manifests, ManifestContent content)
{
	MemoryContext context = context_create("Paimon marking manifests");
	MemoryContext caller = MemoryContextSwitchTo(context);

	array_each(manifest, manifests)
		if (!references_name_file(reachable->references, manifest->name)->was_read)
			manifest_prefetch(reachable->table, manifest->name, manifest->size);
	array_each(manifest, manifests)
	{
		NamedFile *file = references_name_file(reachable->references, manifest->name);

		CHECK_FOR_INTERRUPTS();
		check_fields(reachable, &manifest->provenance);
		array_each(name, manifest->extra_files)
			references_name_file(reachable->references, name);
		if (!file->was_read)
			file->was_read = read_manifest(reachable, manifest, file, content);
		if (!file->was_read)
			note_missing(reachable, manifest->name, content);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

static void
read_list(Reachable *reachable, ManifestListName list, ManifestContent content)
{
	ManifestMetaArray all = {0};

	references_name_file(reachable->references, list.name);
	if (!manifest_list_read_if_present(reachable->table, list, &all))
		note_missing(reachable, list.name, content);
	for (int i = 0; i < all.count; i += FILES_IN_FLIGHT)
		read_manifests(reachable,
					   (ManifestMetaArray){all.items + i, Min(all.count - i, FILES_IN_FLIGHT)},
					   content);
}

static void
read_index_manifest(Reachable *reachable, const TableSnapshot *snapshot)
{
	NamedFile *file = references_name_file(reachable->references, snapshot->index_manifest);
	IndexEntryArray entries = {0};

	if (!file->was_read)
		file->was_read =
			index_entries_read_if_present(reachable->table, snapshot->index_manifest, &entries);
	if (!file->was_read)
		note_missing(reachable, snapshot->index_manifest, CONTENT_INDEX);
	array_each(entry, entries)
	{
		check_fields(reachable, &entry->provenance);
		references_mention(reachable->references, file,
						   (Mention){entry->name, bytes_of_string(""), ENTRY_ADD, NULL_INTEGER});
	}
}

static void
add_gc_root(Reachable *reachable, const GcRoot *gc_root, const TableSnapshot *snapshot)
{
	MemoryContext caller = MemoryContextSwitchTo(reachable->context);
	KnownGcRoot *known = palloc0(sizeof(KnownGcRoot));
	bool is_current = gc_root->kind == GC_ROOT_SNAPSHOT && gc_root->branch == NULL &&
					  gc_root->id >= reachable->latest_id;

	known->gc_root = *gc_root;
	known->gc_root.branch = string_copy_if_any(gc_root->branch);
	known->gc_root.name = pstrdup(gc_root->name);
	known->gc_root.file = origin_create(reachable->table->name, pstrdup(gc_root->file->path));
	known->base_list = pstrdup(snapshot->base.name);
	array_push(reachable->gc_roots, known);
	map_put(reachable->gc_roots_by_path, bytes_of_string(known->gc_root.file->path), known);
	MemoryContextSwitchTo(caller);

	references_begin_gc_root(reachable->references, is_current);
	if (gc_root->needs_data)
	{
		manifest_prefetch(reachable->table, snapshot->delta.name, snapshot->delta.size);
		read_list(reachable, snapshot->base, CONTENT_DATA);
		read_list(reachable, snapshot->delta, CONTENT_DATA);
	}
	if (gc_root->kind != GC_ROOT_TAG && snapshot->changelog.name != NULL)
		read_list(reachable, snapshot->changelog, CONTENT_CHANGELOG);
	if (gc_root->kind != GC_ROOT_CHANGELOG && snapshot->index_manifest != NULL)
		read_index_manifest(reachable, snapshot);
	if (snapshot->reassignment_plan != NULL)
		references_name_file(reachable->references, snapshot->reassignment_plan);
	if (gc_root->kind != GC_ROOT_CHANGELOG && snapshot->statistics != NULL)
		references_name_statistics(reachable->references, snapshot->statistics);
}

static void
gc_root_error_context(void *gc_root)
{
	errcontext("finding the files that %s needs", gc_root_describe(gc_root));
}

/* Returns false if the root went before it could be read. */
static bool
read_gc_root(Reachable *reachable, const GcRoot *gc_root)
{
	ErrorContextCallback callback = {error_context_stack, gc_root_error_context,
									 unconstify(GcRoot *, gc_root)};
	const KnownGcRoot *known =
		map_get(reachable->gc_roots_by_path, bytes_of_string(gc_root->file->path));
	MemoryContext context = context_create("Paimon marking a root");
	MemoryContext caller = MemoryContextSwitchTo(context);
	Bytes text;

	CHECK_FOR_INTERRUPTS();
	error_context_stack = &callback;
	text = table_read_settled(reachable->table, gc_root->file);
	if (text.data != NULL)
	{
		const TableSnapshot *snapshot = snapshot_parse(text, gc_root->file);

		if (known == NULL || known->missing != NULL || known->gc_root.kind != gc_root->kind ||
			strcmp(known->base_list, snapshot->base.name) != 0)
			add_gc_root(reachable, gc_root, snapshot);
	}
	error_context_stack = callback.previous;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return text.data != NULL || known != NULL;
}

/* A root that lacks files is either being removed or damaged. Waits for it to go, or fails. */
static void
await_vanishing(const Reachable *reachable, const KnownGcRoot *known, int *patience_millis)
{
	while (storage_exists(reachable->table->catalog.storage, known->gc_root.file))
	{
		if (*patience_millis <= 0)
			ereport(
				ERROR, errcode(ERRCODE_UNDEFINED_FILE),
				errmsg("could not tell which files %s of Paimon table \"%s\" needs",
					   gc_root_describe(&known->gc_root), reachable->table->name),
				errdetail("File \"%s\" is missing.", known->missing->path),
				errhint(
					"If another job is expiring snapshots, try again. Otherwise restore the file, or expire or delete what lacks it."));
		clock_sleep(VANISH_POLL_MILLIS);
		*patience_millis -= VANISH_POLL_MILLIS;
	}
}

static GcRootArray
gc_roots_that_stay(const Reachable *reachable, int64 first_id, bool as_changelogs)
{
	GcRootArray all = gc_roots_list(reachable->table);
	GcRootArray gc_roots = {0};

	array_each(gc_root, all)
	{
		if (gc_root.kind == GC_ROOT_SNAPSHOT && gc_root.branch == NULL && gc_root.id < first_id)
		{
			if (!as_changelogs)
				continue;
			gc_root.kind = GC_ROOT_CHANGELOG;
			gc_root.needs_data = !produces_changelog(reachable->schema);
		}
		array_push(gc_roots, gc_root);
	}
	return gc_roots;
}

/* Returns false if a root went meanwhile. The listing may then have missed its successor. */
static bool
read_gc_roots(Reachable *reachable, GcRootArray gc_roots)
{
	MemoryContext context = context_create("Paimon marking roots");
	MemoryContext caller = MemoryContextSwitchTo(context);
	int first_new = reachable->gc_roots.count;
	int patience_millis = VANISH_WAIT_MILLIS;
	bool is_complete = true;

	progress_expect(gc_roots.count);
	for (int first = 0; first < gc_roots.count; first += FILES_IN_FLIGHT)
	{
		int end = Min(first + FILES_IN_FLIGHT, gc_roots.count);

		for (int i = first; i < end; i++)
			storage_prefetch(reachable->table->catalog.storage, gc_roots.items[i].file,
							 NULL_INTEGER);
		for (int i = first; i < end; i++)
			is_complete &= read_gc_root(reachable, &gc_roots.items[i]);
		MemoryContextReset(context);
		progress_advance(end - first);
	}
	MemoryContextSwitchTo(caller);
	for (int i = first_new; i < reachable->gc_roots.count; i++)
		if (reachable->gc_roots.items[i]->missing != NULL)
		{
			await_vanishing(reachable, reachable->gc_roots.items[i], &patience_millis);
			is_complete = false;
		}
	return is_complete;
}

void
reachable_mark(Reachable *reachable, int64 first_id, bool as_changelogs)
{
	for (int pass = 0; pass < MAX_PASSES; pass++)
	{
		MemoryContext context = context_create("Paimon marking pass");
		MemoryContext caller = MemoryContextSwitchTo(context);
		bool is_complete =
			read_gc_roots(reachable, gc_roots_that_stay(reachable, first_id, as_changelogs));

		MemoryContextSwitchTo(caller);
		MemoryContextDelete(context);
		if (is_complete)
			return;
	}
	ereport(
		ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
		errmsg(
			"could not tell which files Paimon table \"%s\" needs: %d times, a snapshot or tag was listed and could not be found",
			reachable->table->name, MAX_PASSES),
		errhint("Try again when no other job is expiring snapshots."));
}

Pinned
reachable_sweep(Reachable *reachable, CandidateVisitor visit, void *argument)
{
	Leftovers leftovers = references_sweep(reachable->references, visit, argument);
	Pinned pinned = {leftovers.file_count, leftovers.bytes};

	array_each(number, leftovers.gc_roots)
		array_push(pinned.gc_roots, reachable->gc_roots.items[number]->gc_root);
	return pinned;
}
