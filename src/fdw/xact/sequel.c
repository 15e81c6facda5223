#include "fdw/xact/sequel.h"

#include "access/xact.h"
#include "utils/resowner.h"

#include "action/lift/sequel.h"
#include "base/secrecy.h"

/* How often it is planned, if other compactions keep taking its files. */
#define MAX_PLANS 4

typedef struct NewFiles
{
	StagedFiles *staged;
	bool may_be_visible;
} NewFiles;

static void
discard_unpublished_files(void *argument)
{
	const NewFiles *files = argument;

	if (!files->may_be_visible)
		staged_files_discard(files->staged);
}

static void
plan_and_publish(const Committer *earlier, PartitionChangeArray change)
{
	Committer *committer = committer_at_latest(earlier);
	NewFiles *files = palloc0(sizeof(NewFiles));
	Commit commit = {COMMIT_COMPACT, .renews_marked_files = true};

	files->staged = staged_files_create(committer->base.table->catalog.storage);
	on_context_reset(discard_unpublished_files, files);

	commit.changes = write_sequel(&committer->base, change, files->staged);
	if (commit.changes.count == 0)
		return;
	staged_files_verify(files->staged, committer->base.table->name);
	commit_publish(committer, commit, &files->may_be_visible);
}

/*
 * Returns the error, or NULL. The subtransaction is what ends the workers and closes the temporary
 * files after one.
 */
static const ErrorData *
try_sequel(const Committer *committer, PartitionChangeArray change)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext context = context_create("Paimon sequel");
	ResourceOwner owner = CurrentResourceOwner;
	const ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	PG_TRY();
	{
		MemoryContextSwitchTo(context);
		plan_and_publish(committer, change);
		ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;

	/* As in an abort, removing the files must not be interrupted. */
	HOLD_INTERRUPTS();
	MemoryContextDelete(context);
	RESUME_INTERRUPTS();
	return error;
}

static void
warn_of_missing_sequel(const TableView *view, const ErrorData *error)
{
	/* Sending a message ends with a check for interrupts, and a second cancel would be an error. */
	HOLD_INTERRUPTS();
	ereport(WARNING, errcode(ERRCODE_WARNING),
			errmsg("the change to Paimon table \"%s\" is committed, but may not be visible yet",
				   view->table->name),
			(partitions_are_secret && text_with_path(error) != NULL ? errdetail_log : errdetail)(
				"The compaction that follows it failed: %s.", error->message),
			errhint("Do not repeat the change. Call paimon.compact() on the table."));
	QueryCancelPending = false;
	RESUME_INTERRUPTS();
}

void
publish_sequel(const Committer *committer, PartitionChangeArray change)
{
	const ErrorData *error;
	int plans = 0;

	if (!needs_sequel(committer->base.schema, change))
		return;
	do
		error = try_sequel(committer, change);
	while (error != NULL && error->sqlerrcode == ERRCODE_T_R_SERIALIZATION_FAILURE &&
		   ++plans < MAX_PLANS);
	if (error != NULL)
		warn_of_missing_sequel(&committer->base, error);
}
