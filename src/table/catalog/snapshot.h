/*
 * Snapshots (Java: Snapshot, SnapshotManager): finding and reading them, and the JSON of a new one.
 */
#ifndef PAIMON_TABLE_CATALOG_SNAPSHOT_H
#define PAIMON_TABLE_CATALOG_SNAPSHOT_H

#include "format/avro/record.h"
#include "table/catalog/table.h"

#define SNAPSHOT_PREFIX "snapshot-"

/* Every commit but a streaming job's has this identifier. */
#define BATCH_COMMIT_IDENTIFIER PG_INT64_MAX

typedef struct ManifestListName
{
	const char *name;
	int64 size; /* or NULL_INTEGER */
} ManifestListName;

/* What is optional is NULL or NULL_INTEGER when absent. */
struct TableSnapshot
{
	const json_t *document; /* of one that was read */
	int64 id;
	int64 schema_id;
	ManifestListName base;
	ManifestListName delta;
	ManifestListName changelog;
	const char *index_manifest;
	const char *commit_user;
	int64 commit_identifier;
	const char *commit_kind;
	const char *operation;
	int64 time_millis;
	int64 total_records;
	int64 delta_records;
	int64 changelog_records;
	int64 watermark;
	const char *statistics;
	int64 next_row_id;

	/* From its properties. The first is Java's, and the others are ours. */
	const char *reassignment_plan; /* a file among the manifests */
	const char *job_summary;	   /* see table/jobs/job_summary.h */

	/* If we committed it under a streaming job's user, when the job itself last committed. */
	int64 confirmed_millis;
};

extern const Origin *snapshot_file(const Table *table, int64 id);
extern TableSnapshot *snapshot_parse(Bytes text, const Origin *origin);

/* Ascending. */
extern IntegerArray snapshot_ids(const Table *table);

/* These return NULL if there is no such snapshot. */
extern TableSnapshot *snapshot_read(const Table *table, int64 id);
extern TableSnapshot *snapshot_latest(const Table *table);

/* By the files alone. It is for the methods of catalogs: all other code asks snapshot_latest(). */
extern TableSnapshot *snapshot_latest_file(const Table *table);

/*
 * Equal ids are not enough: after a rollback, a new snapshot takes an old id. Either may be NULL.
 */
extern bool snapshots_are_same(const TableSnapshot *a, const TableSnapshot *b);

/* Fails, with the range of ids that remain, if there is none. */
extern TableSnapshot *snapshot_require(const Table *table, int64 id);

extern Bytes snapshot_text(const TableSnapshot *snapshot);

/* Points LATEST at a snapshot that has been published. */
extern void snapshot_write_hint(const Table *table, int64 id);

/* Starts the requests that snapshot_latest() will make, if the id is right. It may be NO_ID. */
extern void snapshot_prefetch_latest(const Table *table, int64 likely_id);

/*
 * Moves LATEST on if it points below first_kept_id. Java takes the hint for true whenever the next
 * snapshot is absent (HintFileUtils.findLatest), and that would hold of an expired one.
 */
extern void snapshot_advance_hint(const Table *table, int64 first_kept_id);

extern void snapshot_write_earliest_hint(const Table *table, int64 id);

#endif
