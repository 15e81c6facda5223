#include "action/reclaim/retention.h"

#include "table/catalog/consumer.h"
#include "table/catalog/gc_root.h"
#include "table/catalog/tag.h"
#include "table/schema/options.h"

static int64
count_option(const TableSchema *schema, TableOptionId id)
{
	int64 count = option_integer(schema, id);

	if (count < 1 || count > PG_INT32_MAX)
		fail_bad_option(schema, option_key(schema, id), "a positive integer");
	return count;
}

/* The instant that lies the option's duration before now. */
static int64
age_option(const TableSchema *schema, TableOptionId id, int64 now)
{
	return now - (int64) Min(option_nanos(schema, id) / NANOS_PER_MILLI, now);
}

static RetentionRequest
table_retention(const TableSchema *schema, int64 now)
{
	RetentionRequest options = {age_option(schema, OPTION_SNAPSHOT_TIME_RETAINED, now),
								count_option(schema, OPTION_SNAPSHOT_NUM_RETAINED_MIN),
								count_option(schema, OPTION_SNAPSHOT_NUM_RETAINED_MAX),
								count_option(schema, OPTION_SNAPSHOT_EXPIRE_LIMIT)};

	if (options.retain_max < options.retain_min)
		fail_bad_option(schema, option_key(schema, OPTION_SNAPSHOT_NUM_RETAINED_MAX),
						"at least \"snapshot.num-retained.min\"");
	return options;
}

/*
 * Fills in from the table's options. If only one of retain_min and retain_max is given, the option
 * for the other gives way to it.
 */
static RetentionRequest
complete_request(RetentionRequest request, RetentionRequest options)
{
	if (request.older_than_millis == NULL_INTEGER)
		request.older_than_millis = options.older_than_millis;
	if (request.max_deletes == NULL_INTEGER)
		request.max_deletes = options.max_deletes;
	if (request.retain_max == NULL_INTEGER)
		request.retain_max = Max(options.retain_max, request.retain_min);
	if (request.retain_min == NULL_INTEGER)
		request.retain_min = Min(options.retain_min, request.retain_max);
	return request;
}

/* Is the changelog to be kept for longer than the snapshots (Java's ExpireConfig)? */
static bool
changelog_outlives(const TableSchema *schema, RetentionRequest snapshots, int64 now)
{
	return option_integer(schema, OPTION_CHANGELOG_NUM_RETAINED_MIN) > snapshots.retain_min ||
		   option_integer(schema, OPTION_CHANGELOG_NUM_RETAINED_MAX) > snapshots.retain_max ||
		   (option_is_set(schema, OPTION_CHANGELOG_TIME_RETAINED) &&
			age_option(schema, OPTION_CHANGELOG_TIME_RETAINED, now) < snapshots.older_than_millis);
}

static int64
commit_time(const Table *table, int64 id)
{
	MemoryContext context = context_create("Paimon snapshot");
	MemoryContext caller = MemoryContextSwitchTo(context);
	const TableSnapshot *snapshot = snapshot_read(table, id);
	int64 millis = snapshot != NULL ? snapshot->time_millis : PG_INT64_MIN;

	CHECK_FOR_INTERRUPTS();
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return millis;
}

/*
 * Java makes automatic tags after its own commits, from the snapshots since the last tag
 * (TagAutoCreation). Returns the first of those, or PG_INT64_MAX if it makes none.
 */
static int64
first_untagged_id(const Table *table, const TableSchema *schema)
{
	StringArray names;
	int64 first = 0;

	if (!option_is(schema, OPTION_TAG_AUTOMATIC_CREATION, "process-time") &&
		!option_is(schema, OPTION_TAG_AUTOMATIC_CREATION, "watermark"))
		return PG_INT64_MAX;
	names = tag_names(table);
	array_each(name, names)
	{
		int64 id = tag_read(table, name)->id;

		first = Max(first, Min(id, PG_INT64_MAX - 1) + 1);
	}
	return first;
}

/* Returns the first snapshot that a consumer needs. */
static int64
read_consumers(Retention *retention, const Table *table, const TableSchema *schema)
{
	StringArray names = consumer_names(table);
	int64 first = PG_INT64_MAX;

	array_each(name, names)
	{
		Consumer consumer = {name};

		if (!consumer_read(table, name, &consumer.next_snapshot_id))
			continue;
		array_push(retention->consumers, consumer);
		first = Min(first, consumer.next_snapshot_id);
	}
	return retention->keeps_changelogs && option_boolean(schema, OPTION_CONSUMER_CHANGELOG_ONLY)
			   ? PG_INT64_MAX
			   : first;
}

/* Takes off the list each snapshot from the oldest that a job would look for when it restarts. */
static void
spare_job_commits(Retention *retention)
{
	int64 last_due = array_last(retention->expired);

	array_each(commit, retention->resumable)
	{
		if (commit.first_needed_id > last_due)
			continue;
		array_push(retention->jobs, commit);
		while (retention->expired.count > 0 &&
			   array_last(retention->expired) >= commit.first_needed_id)
			retention->expired.count--;
	}
}

void
fail_history_changed(const Table *table, int64 id)
{
	ereport(
		ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
		errmsg(
			"could not expire snapshots of Paimon table \"%s\": another job has removed snapshot " INT64_FORMAT
			" meanwhile",
			table->name, id),
		errhint("Try again."));
}

Retention
retention_choose(const Table *table, const TableSchema *schema, RetentionRequest request)
{
	int64 now = clock_now_millis();
	RetentionRequest options = table_retention(schema, now);
	IntegerArray ids = snapshot_ids(table);
	int64 first_untagged = first_untagged_id(table, schema);
	Retention retention = {0};
	int64 first_unread;

	request = complete_request(request, options);
	retention.keeps_changelogs =
		changelog_outlives(schema, options, now) || changelog_outlives(schema, request, now);
	first_unread = read_consumers(&retention, table, schema);

	/* A snapshot's age counts from when the next one replaced it. */
	for (int i = 0; i + 1 < ids.count; i++)
	{
		int64 newer_count = array_last(ids) - ids.items[i];

		if (newer_count < request.retain_min || ids.items[i] >= first_unread ||
			(newer_count < request.retain_max &&
			 commit_time(table, ids.items[i + 1]) >= request.older_than_millis))
			break;
		if (ids.items[i] >= first_untagged)
		{
			ereport(NOTICE,
					errmsg("snapshots from " INT64_FORMAT
						   " of Paimon table \"%s\" are kept until one of them is tagged",
						   ids.items[i], table->name),
					errdetail("With \"tag.automatic-creation\", Java may yet have to tag them."),
					errhint("Wait for the next automatic tag, or call paimon.create_tag()."));
			break;
		}
		if (ids.items[i] - ids.items[0] >= request.max_deletes)
		{
			ereport(NOTICE,
					errmsg("more snapshots of Paimon table \"%s\" are due than the " INT64_FORMAT
						   " that one call expires",
						   table->name, request.max_deletes),
					errhint("Call again, or pass a larger max_deletes."));
			break;
		}
		array_push(retention.expired, ids.items[i]);
	}
	if (retention.expired.count > 0)
	{
		retention.resumable = find_resume_points(table, snapshot_latest(table));
		if (!request.force)
			spare_job_commits(&retention);
	}
	if (ids.count > 0 &&
		(retention.first_kept = snapshot_read(table, ids.items[retention.expired.count])) == NULL)
		fail_history_changed(table, ids.items[retention.expired.count]);
	return retention;
}
