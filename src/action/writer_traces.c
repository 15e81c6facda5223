#include "action/writer_traces.h"

#include "table/options.h"

/* A streaming job numbers its commits; a batch job gives the greatest identifier. */
const TableSnapshot *
recent_streaming_snapshot(const TableView *view, const char *kind)
{
	int64 since = clock_now_millis() - MILLIS_PER_HOUR;
	const TableSnapshot *snapshot = view->snapshot;

	while (snapshot != NULL && snapshot->time_millis > since)
	{
		if (snapshot->commit_identifier != BATCH_COMMIT_IDENTIFIER &&
			(kind == NULL || strcmp(snapshot->commit_kind, kind) == 0))
			return snapshot;
		snapshot = snapshot_read(view->table, snapshot->id - 1);
	}
	return NULL;
}

bool
awaits_changelog(const TableSchema *schema, const PartitionState *partition)
{
	int64 done_level = option_is(schema, "changelog-producer", "lookup") ? 1
					   : option_is(schema, "changelog-producer", "full-compaction")
						   ? top_level(schema)
						   : 0;

	array_each(entry, partition->files)
		if (entry->bucket >= 0 && entry->file.level < done_level)
			return true;
	return false;
}
