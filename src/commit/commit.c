#include "commit/commit.h"

#include "base/cleanup.h"
#include "commit/conflict.h"
#include "commit/manifest_merge.h"
#include "commit/row_ids.h"
#include "table/catalog/catalog.h"
#include "table/catalog/head.h"
#include "table/jobs/job_summary.h"
#include "table/manifest/manifest_cache.h"
#include "table/manifest/manifest_reader.h"
#include "table/schema/options.h"
#include "table/schema_builder.h"

#define MAX_ATTEMPTS 20
#define FIRST_WAIT_MILLIS 2
#define MAX_WAIT_MILLIS 500

/* One try at the next snapshot id. */
typedef struct Attempt
{
	const ChangeSet *set;
	const TableSnapshot *parent; /* NULL if the table has no snapshot */
	Guard *guard;
	RebasedChanges rebased;
	FileMaker *maker;
	TableSnapshot snapshot;
	RowIdCounter row_ids;
	StagedFiles *staged;
	bool may_be_visible;
} Attempt;

static PartitionEdit
strongest_edit(PartitionChangeArray changes)
{
	PartitionEdit edit = EDIT_APPEND;

	array_each(change, changes)
		edit = Max(edit, change->edit);
	return edit;
}

/*
 * Row ids and snapshot-ordered sequence numbers are known only now, and change with each attempt.
 */
static ManifestEntry
stamp_appended_file(Attempt *attempt, const ManifestEntry *entry)
{
	const TableSchema *schema = attempt->set->schema;
	ManifestEntry stamped = *entry;

	if (schema->row_tracking || option_boolean(schema, OPTION_SEQUENCE_SNAPSHOT_ORDERING))
		stamped.file.min_sequence = stamped.file.max_sequence = attempt->snapshot.id;
	if (schema->row_tracking)
	{
		attempt->row_ids.next = attempt->snapshot.next_row_id;
		stamped.file.first_row_id = row_ids_take(&attempt->row_ids, &entry->file);
		attempt->snapshot.next_row_id = attempt->row_ids.next;
	}
	return stamped;
}

/* Returns their rows. */
static int64
write_entries(ManifestWriter *writer, EntryArray entries, EntryKind kind)
{
	int64 rows = 0;

	array_each(entry, entries)
	{
		manifest_writer_add(writer, entry, kind);
		rows += entry->file.row_count;
	}
	return rows;
}

static void
write_delta(Attempt *attempt)
{
	ManifestWriter *writer = manifest_writer_create(attempt->maker);
	int64 rows = 0;

	array_each(change, attempt->rebased.changes)
		if (replaces_files(change))
			rows -= write_entries(writer, entries_without(change->seen->files, change->files),
								  ENTRY_DELETE);
	array_each(change, attempt->rebased.changes)
	{
		EntryArray added = replaces_files(change)
							   ? entries_without(change->files, change->seen->files)
							   : change->files;
		bool are_new_rows = change->edit == EDIT_APPEND || change->renumbers_rows;

		array_each(entry, added)
		{
			ManifestEntry stamped = are_new_rows ? stamp_appended_file(attempt, entry) : *entry;

			manifest_writer_add(writer, &stamped, ENTRY_ADD);
			rows += entry->file.row_count;
		}
	}
	attempt->snapshot.delta = manifest_list_write(attempt->maker, manifest_writer_finish(writer));
	attempt->snapshot.delta_records = rows;
}

static void
write_changelog(Attempt *attempt)
{
	ManifestWriter *writer = manifest_writer_create(attempt->maker);
	int64 rows = 0;

	array_each(change, attempt->rebased.changes)
		rows += write_entries(writer, change->changelog, ENTRY_ADD);
	attempt->snapshot.changelog_records = rows > 0 ? rows : NULL_INTEGER;
	if (rows > 0)
		attempt->snapshot.changelog =
			manifest_list_write(attempt->maker, manifest_writer_finish(writer));
}

/* An index manifest is the whole live set, so it starts from the parent's, not the base's. */
static const char *
write_index_manifest(const Attempt *attempt)
{
	Map *replaced = map_create();
	IndexEntryArray inherited;
	IndexEntryArray entries = {0};
	bool changed = false;

	array_each(change, attempt->rebased.changes)
	{
		if (change->edit == EDIT_APPEND || change->seen->indexes.count + change->indexes.count == 0)
			continue;
		map_put(replaced, change->seen->row, change);
		changed = true;
		array_each(index, change->indexes)
			array_push(entries, index);
	}
	if (!changed)
		return attempt->parent != NULL ? attempt->parent->index_manifest : NULL;

	inherited = manifest_cache_index(attempt->set->table, attempt->parent);
	array_each(index, inherited)
		if (map_get(replaced, index->partition) == NULL)
			array_push(entries, index);
	return index_manifest_write(attempt->maker, entries);
}

static const char *
inherited_statistics(const Attempt *attempt)
{
	Table *table = attempt->set->table;
	const Origin *origin;
	Bytes text;

	if (attempt->parent == NULL || attempt->parent->statistics == NULL)
		return NULL;
	origin = table_file(table, table->root, "statistics", attempt->parent->statistics);
	text = storage_read(table->catalog.storage, origin, false);
	return member_integer(document_parse(text, origin), "schemaId", origin) ==
				   attempt->rebased.schema_id
			   ? attempt->parent->statistics
			   : NULL;
}

static int64
total_records(const ChangeSet *set, const TableSnapshot *snapshot)
{
	PartitionQuery everything = {0};
	PartitionSet partitions;
	int64 total = 0;

	if (snapshot != NULL && snapshot->total_records != NULL_INTEGER)
		return snapshot->total_records;
	partitions = partitions_read(set->table, set->schema, snapshot, &everything);
	array_each(partition, partitions.all)
		total += partition_record_count(partition);
	return total;
}

/* Are there rows that only a compaction can show to readers, or that only a compactor will merge?
 */
static bool
awaits_compactor(const TableSchema *schema, const PartitionState *partition)
{
	if (hides_level_zero(schema) || option_boolean(schema, OPTION_WRITE_ONLY))
		array_each(entry, partition->files)
			if (entry->bucket >= 0 && entry->file.level == 0)
				return true;
	return awaits_changelog(schema, partition);
}

/*
 * A compactor that starts takes the latest COMPACT snapshot to have done all work up to there
 * (ContinuousCompactorStartingScanner). Streaming readers skip an OVERWRITE just the same.
 */
static const char *
compaction_kind(const Attempt *attempt)
{
	const ChangeSet *set = attempt->set;
	PartitionQuery everything = {0};
	PartitionSet after;

	if (!schema_has_primary_key(set->schema) ||
		!(hides_level_zero(set->schema) || produces_changelog(set->schema) ||
		  option_boolean(set->schema, OPTION_WRITE_ONLY)))
		return "COMPACT";
	after = partitions_read(set->table, set->schema, attempt->parent, &everything);
	array_each(change, attempt->rebased.changes)
		change_apply(change, partitions_provide(&after, set->schema, change->seen->row,
												set->schema->origin));
	array_each(partition, after.all)
		if (awaits_compactor(set->schema, partition))
			return "OVERWRITE";
	return "COMPACT";
}

/* Appends to a table without buckets have no use for a survey, and do not pay for one. */
static const char *
summarize_jobs(const Attempt *attempt, PartitionEdit edit)
{
	if (edit == EDIT_APPEND && attempt->set->schema->bucket_mode == BUCKETS_UNAWARE &&
		attempt->set->confirms == NULL)
		return NULL;
	return job_summary_text(&attempt->snapshot, guard_jobs(attempt->guard));
}

static void
build_snapshot(Attempt *attempt)
{
	const ChangeSet *set = attempt->set;
	const TableSnapshot *parent = attempt->parent;
	PartitionEdit edit = set->purges ? EDIT_COMPACT : strongest_edit(attempt->rebased.changes);
	ManifestMetaArray base = manifest_cache_list(set->table, parent);

	/*
	 * Java's jobs notice a change of deletion vectors only if it is an OVERWRITE by another user.
	 */
	attempt->snapshot = (TableSnapshot){
		.id = parent != NULL ? parent->id + 1 : 1,
		.schema_id = attempt->rebased.schema_id,
		.commit_user = set->confirms != NULL ? set->confirms->user : random_uuid(),
		.commit_identifier =
			set->confirms != NULL ? set->confirms->identifier : BATCH_COMMIT_IDENTIFIER,
		.confirmed_millis = set->confirms != NULL ? set->confirms->millis : NULL_INTEGER,
		.commit_kind = edit == EDIT_APPEND	  ? "APPEND"
					   : edit == EDIT_COMPACT ? compaction_kind(attempt)
											  : "OVERWRITE",
		.operation = edit == EDIT_VECTORS ? "DELETE" : NULL,
		.watermark = parent != NULL ? parent->watermark : NULL_INTEGER,
		.statistics = set->purges ? NULL : inherited_statistics(attempt),
		.next_row_id = parent != NULL ? parent->next_row_id : 0,
	};

	/* Only appends make manifests pile up, and merging would move partitions' update times. */
	if (edit == EDIT_APPEND)
		base = manifests_merge(attempt->maker, base);
	else if (set->purges)
		base = manifests_purge(attempt->maker, base);
	attempt->snapshot.base = manifest_list_write(attempt->maker, base);
	write_delta(attempt);
	write_changelog(attempt);
	attempt->snapshot.index_manifest = write_index_manifest(attempt);
	attempt->snapshot.total_records = total_records(set, parent) + attempt->snapshot.delta_records;
	attempt->snapshot.job_summary = summarize_jobs(attempt, edit);
	attempt->snapshot.time_millis = clock_now_millis();
}

static void
keep_or_discard_files(void *argument)
{
	const Attempt *attempt = argument;

	if (attempt->may_be_visible)
		*attempt->set->may_be_published = true;
	else
		staged_files_discard(attempt->staged);
}

/* Returns false if another commit took the id first. */
static bool
try_to_publish(Attempt *attempt)
{
	const ChangeSet *set = attempt->set;

	attempt->staged = staged_files_create(set->table->catalog.storage);
	attempt->maker = file_maker_create(set->table, set->schema, attempt->staged);
	attempt->maker->orc_manifests = manifests_are_orc(set->table, set->schema, attempt->parent);
	CLEANUP_BEGIN(keep_or_discard_files, attempt);
	{
		build_snapshot(attempt);
		set->table->catalog.methods->publish_snapshot(set->table, set->schema, attempt->parent,
													  &attempt->snapshot, &attempt->may_be_visible);
	}
	CLEANUP_END();
	return attempt->may_be_visible;
}

/*
 * Java compares bucket counts only when it opens a bucket that has files. As a side effect, this
 * option makes each commit compare them. It is set once the changes are known not to conflict, and
 * does no harm if they fail after all. Returns false if another writer took the schema's id first.
 */
static bool
try_to_check_counts(Attempt *attempt)
{
	Table *table = table_copy(attempt->set->table);
	const TableSchema *schema = table_schema(table, attempt->rebased.schema_id);
	bool may_be_visible = false;

	if (option_boolean(schema, OPTION_COMMIT_DISCARD_DUPLICATE_FILES))
		return true;
	schema = schema_with_flag(table, schema, OPTION_COMMIT_DISCARD_DUPLICATE_FILES);
	attempt->rebased.schema_id = schema->id;
	return table->catalog.methods->publish_schema(table, schema, &may_be_visible);
}

static void
report_spared(const ChangeSet *set, PartitionArray spared)
{
	if (spared.count > 0)
		ereport(
			WARNING,
			errmsg_plural(
				"%d partition of Paimon table \"%s\" was updated meanwhile and did not expire",
				"%d partitions of Paimon table \"%s\" were updated meanwhile and did not expire",
				spared.count, spared.count, set->table->name),
			errdetail("The first is %s.", partition_describe(set->schema, spared.items[0])));
}

/* An older identifier after the job's own newer one would make it commit that checkpoint twice. */
static bool
job_is_still_behind(const Attempt *attempt)
{
	const ResumePoint *confirmed = attempt->set->confirms;
	ResumePointArray commits = find_resume_points(attempt->set->table, attempt->parent);

	array_each(commit, commits)
		if (strcmp(commit.user, confirmed->user) == 0 && commit.identifier > confirmed->identifier)
			return false;
	return true;
}

static bool
has_work(const Attempt *attempt)
{
	if (attempt->set->confirms != NULL)
		return job_is_still_behind(attempt);
	if (!attempt->set->purges)
		return attempt->rebased.changes.count > 0;

	/* ANALYZE's statistics outlive the entries of removed files, which any commit may merge away.
	 */
	return (attempt->parent != NULL && attempt->parent->statistics != NULL) ||
		   manifests_name_removed_files(manifest_cache_list(attempt->set->table, attempt->parent));
}

const TableSnapshot *
commit_changes(const ChangeSet *set)
{
	int wait_millis = FIRST_WAIT_MILLIS;

	for (int tries = 0; tries < MAX_ATTEMPTS; tries++)
	{
		MemoryContext context = context_create("Paimon commit attempt");
		MemoryContext caller = MemoryContextSwitchTo(context);
		Attempt *attempt = palloc0(sizeof(Attempt));
		bool is_due;
		bool done;

		attempt->set = set;
		attempt->parent = table_reread_snapshot(set->table);
		attempt->guard = guard_advance(set->guard, attempt->parent);
		attempt->rebased = rebase_changes(set, attempt->parent, attempt->guard);
		is_due = has_work(attempt);
		done = !is_due || ((!set->needs_count_check || try_to_check_counts(attempt)) &&
						   try_to_publish(attempt));
		MemoryContextSwitchTo(caller);
		if (done)
		{
			if (is_due)
				table_note_commit(set->table, attempt->snapshot.id);
			report_spared(set, attempt->rebased.spared);
			return is_due ? &attempt->snapshot : NULL;
		}
		MemoryContextDelete(context);
		clock_sleep(wait_millis);
		wait_millis = Min(wait_millis * 2, MAX_WAIT_MILLIS);
	}
	ereport(
		ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
		errmsg(
			"could not commit to Paimon table \"%s\": other writers took the next snapshot id %d times",
			set->table->name, MAX_ATTEMPTS),
		errhint("Run the transaction again."));
}
