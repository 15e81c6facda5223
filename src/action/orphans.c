#include "action/orphans.h"

#include "action/removal.h"
#include "base/progress.h"
#include "table/file_names.h"

typedef struct OrphanSearch
{
	const Table *table;
	const TableSchema *schema;
	const OrphanRequest *request;
	Census *census;
	Removal *removal;
	MemoryContext file_context;
	int64 candidate_count;
} OrphanSearch;

static void
consider_file(const StoredFile *file, void *argument)
{
	OrphanSearch *search = argument;
	MemoryContext caller = MemoryContextSwitchTo(search->file_context);

	if (file->modified_millis < search->request->older_than_millis &&
		is_paimon_file(search->schema, file->path + strlen(search->table->root) + 1))
	{
		census_propose(search->census,
					   (Candidate){TIER_LEAF, file->path, file->size, file->modified_millis}, NULL);
		search->candidate_count++;
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(search->file_context);
	progress_expect(1);
	progress_advance(1);
}

static void
remove_orphan(const Candidate *orphan, void *argument)
{
	const OrphanSearch *search = argument;
	MemoryContext caller = MemoryContextSwitchTo(search->file_context);

	search->request->report(orphan, search->request->argument);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(search->file_context);
	if (!search->request->dry_run)
		removal_add(search->removal, orphan);
}

void
remove_orphans(Table *table, const TableSchema *schema, const OrphanRequest *request)
{
	OrphanSearch search = {table,
						   schema,
						   request,
						   census_create(table, schema, true),
						   removal_create(table, schema, true),
						   context_create("Paimon orphan")};

	census_take(search.census, NO_ID, false);
	storage_walk(table->catalog.storage, origin_create(table->name, table->root), consider_file,
				 &search);

	/* Again, for what was committed, tagged or branched during all that. */
	census_take(search.census, NO_ID, false);
	if (search.candidate_count > 0 &&
		table_last_id(table_on_branch(table, MAIN_BRANCH), "snapshot", SNAPSHOT_PREFIX) == NO_ID &&
		table_last_id(table, "snapshot", SNAPSHOT_PREFIX) == NO_ID)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot remove orphan files of Paimon table \"%s\": it has no snapshot",
					   table->name),
				errdetail("If its snapshots were lost, all its data would look like orphans."),
				errhint("Call again after the table's first commit."));
	census_sweep(search.census, remove_orphan, &search);
	removal_flush(search.removal);
}
