/*
 * Says which changes are safe beside a table's streaming jobs. A change asks before it writes, and
 * its commit asks again, since a job may have shown itself meanwhile.
 */
#ifndef PAIMON_TABLE_JOBS_GUARD_H
#define PAIMON_TABLE_JOBS_GUARD_H

#include "table/jobs/job_survey.h"
#include "table/manifest/partition.h"
#include "table/options/operation.h"

/* In the order of how much each rules out. */
typedef enum JobKind
{
	JOB_NONE,
	JOB_COMPACTOR, /* writes no rows */
	JOB_WRITE_ONLY,
	JOB_COMPACTING
} JobKind;

typedef struct Guard
{
	MemoryContext context;
	Table *table;
	const TableSchema *schema;
	const TableSnapshot *snapshot;
	JobKind declared;		  /* of a job that the user knows of, which may be in any partition */
	const JobSurvey *survey;  /* NULL until it is needed */
	const JobSurvey *earlier; /* or NULL */
	bool is_at_commit;
} Guard;

extern Guard *guard_create(Table *table, const TableSchema *schema, const TableSnapshot *snapshot);

/* The same table at a later snapshot. What was declared has been asked about already. */
extern Guard *guard_advance(const Guard *guard, const TableSnapshot *snapshot);

extern JobArray guard_jobs(Guard *guard);
extern JobKind job_kind(const Guard *guard, const Job *job);
extern const char *job_kind_name(JobKind kind);

/* A NULL partition stands for any. The answer is NULL if the operation is safe. */
extern const Refusal *guard_refusal(Guard *guard, TableOperation operation,
									const PartitionState *partition);

/*
 * Raises that refusal, unless the user vouches that the jobs are stopped. Returns what the change
 * must have as its "guarded".
 */
extern OperationSet guard_require(Guard *guard, TableOperation operation,
								  const PartitionState *partition, bool jobs_are_stopped);

/* For altering the table's options. A transaction may have altered them before. */
extern const Refusal *guard_options_refusal(Guard *guard, const TableSchema *before,
											const TableSchema *after);

/* Might a job still remember this partition's keys, even if its files go? */
extern bool guard_sees_open_buckets(Guard *guard, const PartitionState *partition);

#endif
