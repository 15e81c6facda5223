#include "table/jobs/floor.h"

#include "table/manifest/manifest_reader.h"

/* What a job has appended in its last few checkpoints. */
struct RecentAppends
{
	bool is_complete; /* false if a snapshot has expired */
	Map *by_bucket;	  /* to an AppendedNumber */
};

/* The highest of the job's last commit to a bucket. */
typedef struct AppendedNumber
{
	int64 snapshot_id;
	int64 number;
} AppendedNumber;

static Bytes
bucket_key(Bytes partition, int64 bucket, StringInfo out)
{
	resetStringInfo(out);
	append_zigzag(out, bucket);
	append_bytes(out, partition.data, partition.size);
	return bytes_of_buffer(out);
}

/* The newer snapshots must come first. */
static void
note_file(RecentAppends *appends, int64 snapshot_id, const ManifestEntry *entry, StringInfo buffer)
{
	Bytes key = bucket_key(entry->partition, entry->bucket, buffer);
	AppendedNumber *last = map_get(appends->by_bucket, key);

	if (last == NULL)
	{
		last = palloc(sizeof(AppendedNumber));
		*last = (AppendedNumber){snapshot_id, PG_INT64_MIN};
		map_put(appends->by_bucket, bytes_copy(key), last);
	}
	if (last->snapshot_id == snapshot_id)
		last->number = Max(last->number, entry->file.max_sequence);
}

/* Returns false if the snapshot has expired. */
static bool
note_append(RecentAppends *appends, const Table *table, int64 snapshot_id)
{
	const TableSnapshot *snapshot = snapshot_id != NO_ID ? snapshot_read(table, snapshot_id) : NULL;
	StringInfo buffer = makeStringInfo();
	ManifestMetaArray manifests = {0};

	if (snapshot == NULL || !manifest_list_read_if_present(table, snapshot->delta, &manifests))
		return false;
	array_each(manifest, manifests)
	{
		ManifestReader *reader = manifest_open_if_present(table, manifest);

		if (reader == NULL)
			return false;
		for (const ManifestEntry *entry; (entry = manifest_next(reader)) != NULL;)
			if (entry->kind == ENTRY_ADD)
				note_file(appends, snapshot_id, entry, buffer);
	}
	return true;
}

static const RecentAppends *
recent_appends(const Guard *guard, Job *job)
{
	if (job->recent_appends == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(guard->context);
		RecentAppends *appends = palloc(sizeof(RecentAppends));

		*appends = (RecentAppends){true, map_create()};
		for (int i = 0; i < CHECKPOINTS_TO_CLOSE && appends->is_complete; i++)
			if (job->append_ids[i] != NO_APPEND)
				appends->is_complete = note_append(appends, guard->table, job->append_ids[i]);
		job->recent_appends = appends;
		MemoryContextSwitchTo(caller);
	}
	return job->recent_appends;
}

static int64
highest_live_number(const PartitionState *partition, int64 bucket)
{
	int64 highest = PG_INT64_MIN;

	array_each(entry, partition->files)
		if (entry->bucket == bucket)
			highest = Max(highest, entry->file.max_sequence);
	return highest != PG_INT64_MIN ? highest : EMPTY_BUCKET_SEQUENCE;
}

/* Of a job that is only declared, or whose commits have expired, the live files are all we know. */
int64
bucket_floor(Guard *guard, const PartitionState *stored, int64 bucket)
{
	JobArray jobs = guard_jobs(guard);
	Bytes key = bucket_key(stored->row, bucket, makeStringInfo());
	bool is_open = guard->declared != JOB_NONE && guard->schema->bucket_mode != BUCKETS_POSTPONED;
	int64 floor = NO_FLOOR;

	array_each(job, jobs)
	{
		const RecentAppends *appends;
		const AppendedNumber *last;

		if (!job->has_written || !job_is_open_in(job, stored->row) ||
			table_schema(guard->table, job->schema_id)->bucket_mode == BUCKETS_POSTPONED)
			continue;
		appends = recent_appends(guard, job);
		last = map_get(appends->by_bucket, key);
		is_open |= last != NULL || !appends->is_complete;
		if (last != NULL)
			floor = Min(floor, last->number);
	}
	return is_open ? Min(floor, highest_live_number(stored, bucket)) : NO_FLOOR;
}
