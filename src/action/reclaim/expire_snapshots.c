/*
 * The order of the steps makes it safe to be cut short anywhere:
 *
 * 1. Propose the files that the expiring snapshots name, and mark from the roots that stay.
 * 2. Write the snapshots' JSON to a journal, snapshot/EXPIRING, one to a line.
 * 3. Remove the snapshots, oldest first.
 * 4. Mark again, since one of them may have been tagged just before it went.
 * 5. Sweep: remove data files, then manifests, then manifest lists.
 * 6. Remove the journal.
 *
 * Java's ExpireSnapshotsImpl removes the files first. We begin with the snapshots, so that a
 * snapshot that exists can always be read, and that is why we need the journal. The next call
 * proposes its files again. It checks them against the table as it is then, so a stale journal does
 * no harm.
 */
#include "action/reclaim/expire_snapshots.h"

#include "action/reclaim/removal.h"
#include "base/progress.h"
#include "table/jobs/job_roles.h"
#include "table/jobs/job_summary.h"
#include "table/manifest/manifest_reader.h"
#include "table/manifest/paths.h"
#include "table/schema/options.h"

typedef struct Expiration
{
	Table *table;
	const TableSchema *schema;
	const Retention *retention;
	bool dry_run;
	bool resumes; /* it found a journal, so some files may be gone already */
	Reachable *reachable;
	Removal *removal;
	MemoryContext context;
	MemoryContext file_context;
	Map *proposed; /* the names of the metadata files that have been proposed */
	StringInfo journal;
	ExpiredSnapshots result;
} Expiration;

/*
 * Java ignores this file until it removes orphans, and then it removes what the journal names too.
 */
static const Origin *
journal_file(const Table *table)
{
	return table_file(table, table->branch_root, "snapshot", "EXPIRING");
}

/* Returns false if it has been proposed before. */
static bool
propose_metadata(const Expiration *expiration, FileTier tier, const char *folder, const char *name,
				 int64 size)
{
	const char *path;
	MemoryContext caller;

	if (map_get(expiration->proposed, bytes_of_string(name)) != NULL)
		return false;
	path = table_file(expiration->table, expiration->table->root, folder, name)->path;
	reachable_propose(expiration->reachable, (Candidate){tier, path, size, NULL_INTEGER}, NULL);
	caller = MemoryContextSwitchTo(expiration->context);
	map_put(expiration->proposed, bytes_copy(bytes_of_string(name)), expiration);
	MemoryContextSwitchTo(caller);
	return true;
}

/* An external path is any text that a writer chose. It must not make us remove just any file. */
static void
check_external_file(const Table *table, const Origin *file, const char *name, const Origin *source)
{
	const char *warehouse = psprintf("%s/", storage_warehouse(table->catalog.storage));
	const char *path = storage_resolve(table->catalog.storage, file);

	if (path == NULL)
		return;
	if (!string_ends_with(file->path, psprintf("/%s", name)))
		fail_damaged(source, "it gives \"%s\" the path \"%s\"", name, file->path);
	if (!table_lies_in_warehouse(table))
		fail_unsupported("expire snapshots of", table->name,
						 "the external file \"%s\", which may lie in another table of the %s,",
						 file->path, table->catalog.methods->title);
	if (string_starts_with(path, warehouse) && strstr(path + strlen(warehouse), ".db/") != NULL &&
		!string_starts_with(path, psprintf("%s/", table->root)))
		fail_unsupported("expire snapshots of", table->name,
						 "the external file \"%s\", which lies in another table,", file->path);
}

/* A replacement of the table can change how folders are named, so each file's own schema tells. */
static void
propose_data_file(const Expiration *expiration, const ManifestEntry *entry, bool with_extra_files)
{
	const Origin *file = data_file_origin(
		expiration->table, table_schema(expiration->table, entry->file.schema_id), entry);

	if (entry->file.external_path != NULL)
		check_external_file(expiration->table, file, entry->file.name, entry->provenance.origin);
	reachable_propose(expiration->reachable,
					  (Candidate){TIER_LEAF, file->path, entry->file.size, NULL_INTEGER}, entry);
	if (!with_extra_files)
		return;
	array_each(name, entry->file.extra_files)
		reachable_propose(expiration->reachable,
						  (Candidate){TIER_LEAF, extra_file_origin(entry, file, name)->path,
									  NULL_INTEGER, NULL_INTEGER},
						  entry);
}

/*
 * Proposes the files that a delta deletes, or that a changelog adds. Like Java's FileDeletionBase,
 * it leaves the extra files of the latter.
 */
static void
propose_entries(const Expiration *expiration, ManifestMetaArray manifests, EntryKind kind)
{
	array_each(manifest, manifests)
	{
		ManifestReader *reader = NULL;

		if ((kind == ENTRY_ADD ? manifest->added_count : manifest->deleted_count) > 0)
			reader = manifest_open_if_present(expiration->table, manifest);
		for (const ManifestEntry *entry; reader != NULL && (entry = manifest_next(reader)) != NULL;)
		{
			MemoryContext caller = MemoryContextSwitchTo(expiration->file_context);

			if (entry->kind == kind)
				propose_data_file(expiration, entry, kind == ENTRY_DELETE);
			MemoryContextSwitchTo(caller);
			MemoryContextReset(expiration->file_context);
		}
	}
}

/* Any of these files may be missing, after an expiry that was cut short, ours or Java's. */
static ManifestMetaArray
propose_list(Expiration *expiration, ManifestListName list)
{
	ManifestMetaArray manifests = {0};

	if (list.name == NULL || !manifest_list_read_if_present(expiration->table, list, &manifests))
		return manifests;
	propose_metadata(expiration, TIER_LIST, "manifest", list.name, list.size);
	array_each(manifest, manifests)
	{
		propose_metadata(expiration, TIER_MANIFEST, "manifest", manifest->name, manifest->size);
		array_each(name, manifest->extra_files)
			propose_metadata(expiration, TIER_MANIFEST, "manifest", name, NULL_INTEGER);
	}
	return manifests;
}

static void
propose_indexes(const Expiration *expiration, const TableSnapshot *snapshot)
{
	IndexEntryArray entries = {0};

	if (snapshot->index_manifest == NULL ||
		!propose_metadata(expiration, TIER_MANIFEST, "manifest", snapshot->index_manifest,
						  NULL_INTEGER) ||
		!index_entries_read_if_present(expiration->table, snapshot->index_manifest, &entries))
		return;
	array_each(entry, entries)
	{
		const Origin *file = index_file_origin(
			expiration->table, table_schema(expiration->table, snapshot->schema_id), entry);

		if (entry->external_path != NULL)
			check_external_file(expiration->table, file, entry->name, entry->provenance.origin);
		reachable_propose(expiration->reachable,
						  (Candidate){TIER_LEAF, file->path, entry->size, NULL_INTEGER}, NULL);
	}
}

/*
 * A file that a snapshot's delta deletes was last used by the snapshot before, and can go with
 * that.
 */
static void
propose_snapshot(Expiration *expiration, const TableSnapshot *snapshot, bool predecessor_expires)
{
	ManifestMetaArray delta = propose_list(expiration, snapshot->delta);

	if (predecessor_expires)
		propose_entries(expiration, delta, ENTRY_DELETE);
	propose_list(expiration, snapshot->base);
	propose_entries(expiration, propose_list(expiration, snapshot->changelog), ENTRY_ADD);
	propose_indexes(expiration, snapshot);
	if (snapshot->reassignment_plan != NULL)
		propose_metadata(expiration, TIER_MANIFEST, "manifest", snapshot->reassignment_plan,
						 NULL_INTEGER);
	if (snapshot->statistics != NULL)
		propose_metadata(expiration, TIER_LEAF, "statistics", snapshot->statistics, NULL_INTEGER);
}

static void
append_to_journal(const Expiration *expiration, const TableSnapshot *snapshot)
{
	Bytes line = document_text(snapshot->document, false);

	append_bytes(expiration->journal, line.data, line.size);
	append_byte(expiration->journal, '\n');
}

/* Takes up the journal of an earlier call, if there is one. */
static void
propose_unfinished(Expiration *expiration)
{
	const Origin *origin = journal_file(expiration->table);
	Bytes text = storage_read(expiration->table->catalog.storage, origin, true);
	MemoryContext context = context_create("Paimon expired snapshot");

	expiration->resumes = text.data != NULL;
	for (Cursor lines = cursor_over(text, origin); cursor_remaining(&lines) > 0;)
	{
		MemoryContext caller = MemoryContextSwitchTo(context);
		const uint8 *end = memchr(lines.next, '\n', cursor_remaining(&lines));
		const TableSnapshot *snapshot = snapshot_parse(
			cursor_take(&lines, (end != NULL ? end + 1 : lines.end) - lines.next), origin);

		CHECK_FOR_INTERRUPTS();
		propose_snapshot(expiration, snapshot, true);
		append_to_journal(expiration, snapshot);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(context);
	}
}

static void
count_file(Expiration *expiration, int64 size)
{
	expiration->result.file_count++;
	expiration->result.bytes += size;
}

static void
propose_expired(Expiration *expiration)
{
	const Retention *retention = expiration->retention;
	MemoryContext context = context_create("Paimon expired snapshot");

	progress_expect(2 * (int64) retention->expired.count);
	array_each(id, retention->expired)
	{
		MemoryContext caller = MemoryContextSwitchTo(context);
		const Origin *origin = snapshot_file(expiration->table, id);
		Bytes text = storage_read(expiration->table->catalog.storage, origin, true);

		CHECK_FOR_INTERRUPTS();
		if (text.data != NULL)
		{
			const TableSnapshot *snapshot = snapshot_parse(text, origin);

			propose_snapshot(expiration, snapshot, id != retention->expired.items[0]);
			append_to_journal(expiration, snapshot);
			expiration->result.snapshot_count++;
			count_file(expiration, (int64) text.size);
		}
		MemoryContextSwitchTo(caller);
		MemoryContextReset(context);
		progress_advance(1);
	}

	/* Its delta names the files that the last expired snapshot was the last to use. */
	propose_snapshot(expiration, retention->first_kept, true);
	append_to_journal(expiration, retention->first_kept);
}

static void
remove_snapshot(const Expiration *expiration, int64 id)
{
	const Table *table = expiration->table;
	Bytes text = {0};

	if (expiration->retention->keeps_changelogs)
		text = storage_read(table->catalog.storage, snapshot_file(table, id), true);
	if (text.data != NULL)
		changelog_preserve(table, id, text);
	storage_remove(table->catalog.storage, snapshot_file(table, id));
}

/*
 * The guard for jobs reads the last hour's snapshots, and assumes the worst where some are missing.
 * So leave it a summary of those that are about to go.
 */
static void
summarize_jobs(const Expiration *expiration)
{
	const TableSnapshot *first_kept = expiration->retention->first_kept;
	JobArray jobs = survey_jobs(expiration->table, expiration->schema, first_kept, NULL)->jobs;
	JobArray summarized = {0};

	if ((jobs.count > 0 || first_kept->time_millis > clock_now_millis() - JOB_RUNNING_MILLIS) &&
		!job_summary_read(expiration->table, first_kept, &summarized))
		job_summary_save(expiration->table, first_kept, jobs);
}

static void
remember_roles(const Expiration *expiration)
{
	JobRoles roles = {0};

	array_each(job, expiration->retention->resumable)
		if (job.has_written)
			array_push(roles.writers, job.user);
		else if (job.only_compacts)
			array_push(roles.compactors, job.user);
	if (roles.writers.count + roles.compactors.count > 0)
		job_roles_save(expiration->table, roles);
}

/* Oldest first and one by one, so that the ids never have a gap. */
static void
remove_snapshots(const Expiration *expiration)
{
	const Table *table = expiration->table;
	const TableSnapshot *first_kept = expiration->retention->first_kept;
	const TableSnapshot *current = snapshot_read(table, first_kept->id);

	/* After a rollback, the snapshots that were to expire may be all that is left. */
	if (!snapshots_are_same(current, first_kept))
		fail_history_changed(table, first_kept->id);
	summarize_jobs(expiration);
	remember_roles(expiration);
	snapshot_advance_hint(table, first_kept->id);
	storage_replace(table->catalog.storage, journal_file(table),
					bytes_of_buffer(expiration->journal));
	array_each(id, expiration->retention->expired)
	{
		MemoryContext caller = MemoryContextSwitchTo(expiration->file_context);

		CHECK_FOR_INTERRUPTS();
		remove_snapshot(expiration, id);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(expiration->file_context);
		progress_advance(1);
	}
}

static void
remove_file(const Candidate *file, void *argument)
{
	Expiration *expiration = argument;
	MemoryContext caller = MemoryContextSwitchTo(expiration->file_context);
	StoredFile stored = {.size = file->size};

	if ((file->size != NULL_INTEGER && !expiration->resumes) ||
		storage_describe(expiration->table->catalog.storage,
						 origin_create(expiration->table->name, file->path), &stored))
		count_file(expiration, stored.size);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(expiration->file_context);
	if (!expiration->dry_run)
		removal_add(expiration->removal, file);
}

ExpiredSnapshots
expire_snapshots(Table *table, const TableSchema *schema, const Retention *retention, bool dry_run)
{
	bool expires = retention->expired.count > 0;
	Expiration expiration = {
		.table = table,
		.schema = schema,
		.retention = retention,
		.dry_run = dry_run,
		.removal = removal_create(table, schema,
								  option_boolean(schema, OPTION_SNAPSHOT_CLEAN_EMPTY_DIRECTORIES)),
		.context = CurrentMemoryContext,
		.file_context = context_create("Paimon expired file"),
		.proposed = map_create(),
		.journal = makeStringInfo()};

	if (retention->first_kept == NULL)
		return expiration.result;
	expiration.reachable = reachable_create(table, schema, false);
	propose_unfinished(&expiration);
	if (expires)
		propose_expired(&expiration);
	reachable_mark(expiration.reachable, expires ? retention->first_kept->id : NO_ID,
				   retention->keeps_changelogs);

	if (!dry_run && expires)
		remove_snapshots(&expiration);
	if (!dry_run && (expires || expiration.resumes))
	{
		snapshot_write_earliest_hint(table, retention->first_kept->id);

		/* Until its file went, a snapshot could still be tagged. */
		reachable_mark(expiration.reachable, NO_ID, false);
	}
	expiration.result.pinned = reachable_sweep(expiration.reachable, remove_file, &expiration);
	removal_flush(expiration.removal);
	if (!dry_run && (expires || expiration.resumes))
		storage_remove(table->catalog.storage, journal_file(table));
	return expiration.result;
}
