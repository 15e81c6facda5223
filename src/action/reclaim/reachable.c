/*
 * Files are matched by name. That does not depend on how a writer spelled a folder, and where it
 * errs, it keeps a file.
 */
#include "action/reclaim/reachable.h"

#include "base/progress.h"
#include "table/manifest/file_names.h"
#include "table/manifest/manifest_reader.h"
#include "table/manifest/paths.h"
#include "table/schema/options.h"

#define MAX_PASSES 20
#define FILES_IN_FLIGHT 16

/* Java's expiration removes a snapshot's manifests first, and the snapshot a little later. */
#define VANISH_WAIT_MILLIS 2000
#define VANISH_POLL_MILLIS 100

typedef enum ManifestContent
{
	CONTENT_DATA,
	CONTENT_CHANGELOG,
	CONTENT_INDEX
} ManifestContent;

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
	Ledger *ledger;
	StringInfo identity;
	ArrayOf(KnownHolder *) holders; /* as the ledger numbers them */
	Map *holders_by_path;
	int64 latest_id; /* when the census began */
	bool is_strict;
};

Census *
census_create(Table *table, const TableSchema *schema, bool is_strict)
{
	Census *census = palloc(sizeof(Census));

	*census = (Census){.context = CurrentMemoryContext,
					   .table = table,
					   .schema = schema,
					   .ledger = ledger_create(schema->origin),
					   .identity = makeStringInfo(),
					   .holders_by_path = map_create(),
					   .latest_id = table_last_id(table, "snapshot", SNAPSHOT_PREFIX),
					   .is_strict = is_strict};
	return census;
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
	ledger_propose(census->ledger, candidate, owner != NULL ? entry_key(census, owner) : NULL);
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
	ledger_mention(census->ledger, manifest,
				   (Mention){entry_key(census, entry), identity, entry->kind, entry->file.size});
	array_each(name, entry->file.extra_files)
		ledger_mention(census->ledger, manifest,
					   (Mention){name, identity, entry->kind, NULL_INTEGER});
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
		if (!ledger_name_file(census->ledger, manifest->name)->was_read)
			manifest_prefetch(census->table, manifest->name, manifest->size);
	array_each(manifest, manifests)
	{
		NamedFile *file = ledger_name_file(census->ledger, manifest->name);

		CHECK_FOR_INTERRUPTS();
		check_fields(census, &manifest->provenance);
		array_each(name, manifest->extra_files)
			ledger_name_file(census->ledger, name);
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

	ledger_name_file(census->ledger, list.name);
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
	NamedFile *file = ledger_name_file(census->ledger, snapshot->index_manifest);
	IndexEntryArray entries = {0};

	if (!file->was_read)
		file->was_read =
			index_entries_read_if_present(census->table, snapshot->index_manifest, &entries);
	if (!file->was_read)
		note_missing(census, snapshot->index_manifest, CONTENT_INDEX);
	array_each(entry, entries)
	{
		check_fields(census, &entry->provenance);
		ledger_mention(census->ledger, file,
					   (Mention){entry->name, bytes_of_string(""), ENTRY_ADD, NULL_INTEGER});
	}
}

static void
add_holder(Census *census, const Holder *holder, const TableSnapshot *snapshot)
{
	MemoryContext caller = MemoryContextSwitchTo(census->context);
	KnownHolder *known = palloc0(sizeof(KnownHolder));
	bool is_current = holder->kind == HOLDER_SNAPSHOT && holder->branch == NULL &&
					  holder->id >= census->latest_id;

	known->holder = *holder;
	known->holder.branch = string_copy_if_any(holder->branch);
	known->holder.name = pstrdup(holder->name);
	known->holder.file = origin_create(census->table->name, pstrdup(holder->file->path));
	known->base_list = pstrdup(snapshot->base.name);
	array_push(census->holders, known);
	map_put(census->holders_by_path, bytes_of_string(known->holder.file->path), known);
	MemoryContextSwitchTo(caller);

	ledger_begin_holder(census->ledger, is_current);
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
	if (snapshot->reassignment_plan != NULL)
		ledger_name_file(census->ledger, snapshot->reassignment_plan);
	if (holder->kind != HOLDER_CHANGELOG && snapshot->statistics != NULL)
		ledger_name_statistics(census->ledger, snapshot->statistics);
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

Pinned
census_sweep(Census *census, CandidateVisitor visit, void *argument)
{
	Leftovers leftovers = ledger_sweep(census->ledger, visit, argument);
	Pinned pinned = {leftovers.file_count, leftovers.bytes};

	array_each(number, leftovers.holders)
		array_push(pinned.holders, census->holders.items[number]->holder);
	return pinned;
}
