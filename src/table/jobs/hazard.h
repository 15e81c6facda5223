/*
 * The rules of the guard: for each operation, what a job that does not see our commit would do
 * wrong. They read no files. guard.h explains the design.
 */
#ifndef PAIMON_TABLE_JOBS_HAZARD_H
#define PAIMON_TABLE_JOBS_HAZARD_H

#include "table/jobs/job.h"
#include "table/options/operation.h"
#include "table/schema/schema.h"

#define SET_JOBS_ARE_STOPPED "set paimon_fdw.jobs_are_stopped"

/* Why a change and a job do not go together, in the words of the error. */
typedef struct Hazard
{
	const char *action;	   /* as in "cannot <action> Paimon table" */
	const char *harm;	   /* for the detail */
	const char *waiver;	   /* how the user vouches that no job is running */
	const char *remedy;	   /* for the hint */
	bool is_per_partition; /* the message then names the partition */
} Hazard;

/* What one job is doing, as far as it matters to a change of one partition. */
typedef struct Presence
{
	const TableSchema *schema; /* the one that the job was submitted with */
	bool may_compact;
	bool holds;	 /* it may remember the partition's files or keys */
	bool writes; /* it holds the partition, and may add rows */

	/*
	 * It has compacted the partition by lookup, which searches the files that it knows for each new
	 * key's old record (Java's LookupLevels). A job that has yet to compact does not count: it
	 * begins with its own level 0, and so does notice that its files are gone.
	 */
	bool looks_up;
	bool is_open; /* it has been there in its last few checkpoints */

	/* Its bucket count is not the partition's; or is not the one that a new partition would get. */
	bool miscounts_old;
	bool miscounts_new;
} Presence;

/* What kind of job it is for that partition; JOB_NONE if it does not hold it. */
extern JobKind role_in_partition(const TableSchema *schema, Presence job);

/* NULL if the operation is safe beside that job. The schema is the table's current one. */
extern const Hazard *find_hazard(const TableSchema *schema, TableOperation operation, Presence job);

/* False if no job whatever could make a hazard, which spares reading the table's history. */
extern bool can_be_hazardous(const TableSchema *schema, TableOperation operation);

/* For a change of options from "before" to "after". "job" is the schema that the job goes by. */
extern const Hazard *find_option_hazard(const TableSchema *job, const TableSchema *before,
										const TableSchema *after);

/* Does a job read every key's partition when it starts (Java's GlobalIndexAssigner)? */
extern bool indexes_all_keys(const TableSchema *schema);

/* Do the options send every new hash of dynamic buckets to bucket 0, whoever assigns it? */
extern bool has_one_dynamic_bucket(const TableSchema *schema);

/*
 * For a primary-key table: is a key's row simply its newest record, wherever that lies? Then
 * compaction neither combines records, nor marks or logs them.
 */
extern bool newest_record_decides(const TableSchema *schema);

#endif
