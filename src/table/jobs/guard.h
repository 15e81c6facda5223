/*
 * The guard: says whether a change is safe beside the streaming jobs that write the same table.
 *
 * Paimon's writers share no lock. Each commits optimistically, and checks for conflicts only then.
 * That is enough for batch jobs, but a Flink job runs for months and keeps in memory what it once
 * read:
 *
 * - the table's options, and so its bucket count, from when it was submitted. A failover does not
 *   reload them.
 * - for each bucket that it has open: the files, their deletion vectors and the highest sequence
 *   number (Java's AbstractFileStoreWrite). It closes a bucket only after two checkpoints that
 *   bring it no row, so it never reloads a busy one.
 * - with dynamic buckets, the bucket of each key's hash (HashBucketAssigner), and if keys span
 *   partitions, the partition of every key (GlobalIndexAssigner).
 *
 * When the job commits, it notices if a file that it removes is gone already (FileStoreCommitImpl).
 * It then restarts, reloads its buckets and loses nothing, so we allow such changes. What it would
 * not notice is a hazard, and we refuse it.
 *
 * For a write by key, the aim is that of two commits that change one key, the later wins. Our
 * records are numbered to fit below the job's next (write/bucket/numbering.h). What else it takes
 * depends on the partition's company, the jobs that hold it:
 *
 *   none, or write-only jobs   We are the compactor, and may do anything: add records, compact
 *                              them by lookup, replace rows, and make room for a number.
 *   a dedicated compactor      It takes up the files that we add, but must not lose any. So we only
 *                              add records, and they must have room (table/jobs/floor.h).
 *   a job that compacts        It does so without our records. It may drop a delete that should
 *                              have hidden our row, or merge and log records out of order. What
 *                              remains is a DELETE where the newest record alone decides, and there
 *                              any write if the job ignores deletes.
 *
 * The other hazards are these:
 *
 *   a new key, with dynamic buckets   The job would give it a bucket of its own.
 *   INSERT into a new partition       The job still hashes with another bucket count.
 *   a delete by deletion vectors      The job began without them, and compacts the rows back in.
 *   compact, drop, expire, restore    The job goes on with its old files or its old index of keys.
 *   rescale                           The job goes on with the old bucket count.
 *   a change of options               The job goes on with the old value.
 *
 * Most of these arise only in some kinds of table. hazard.c has the exact rules.
 *
 * Jobs register nowhere, so job_survey.h infers them, and the partitions that they hold, from the
 * snapshots of the last hour. Our commits leave a summary of that survey (job_summary.h), which
 * keeps the next one short and outlasts the snapshots. A job that has not committed to a partition
 * lately cannot be seen there. For that case the user can declare a job, which then counts as
 * present in every partition. If the user vouches that the jobs are stopped, we do not look.
 *
 * The guard is asked twice. A change asks before it writes, so that it fails before the work is
 * done. Its commit asks again about the snapshot that it builds on, since a job may have shown
 * itself in between without causing any conflict.
 *
 * What must stay true:
 *
 * - A change remembers what it asked, for its commit to ask again. guard_require() returns that.
 * - Where the history leaves doubt, we assume a job. A needless refusal costs a retry, and a missed
 *   hazard silently corrupts rows.
 * - An operation that no job could harm reads no history.
 */
#ifndef PAIMON_TABLE_JOBS_GUARD_H
#define PAIMON_TABLE_JOBS_GUARD_H

#include "table/jobs/job_survey.h"
#include "table/manifest/partition.h"
#include "table/options/operation.h"

/* The questions about one snapshot of a table. They share one survey. */
typedef struct Guard
{
	MemoryContext context;
	Table *table;
	const TableSchema *schema;
	const TableSnapshot *snapshot;
	JobKind declared;		  /* by the foreign table's option java_writers */
	const JobSurvey *survey;  /* NULL until it is needed */
	const JobSurvey *earlier; /* of an older snapshot, to start from; or NULL */
	bool is_at_commit;
} Guard;

extern Guard *guard_create(Table *table, const TableSchema *schema, const TableSnapshot *snapshot);

/* For a commit: the same table at the snapshot that the commit builds on. */
extern Guard *guard_advance(const Guard *guard, const TableSnapshot *snapshot);

/* The jobs that count as running. The first call makes the survey. */
extern JobArray guard_jobs(Guard *guard);
extern JobKind job_kind(const Guard *guard, const Job *job);
extern const char *job_kind_name(JobKind kind);

/* The jobs that hold a partition, taken together. */
typedef struct Company
{
	JobKind kind;		  /* the one that rules out most */
	bool has_writer;	  /* one of them adds records, and numbers them without seeing ours */
	bool has_old_release; /* one of them is not known to break ties; see Job */
} Company;

/* There is none if the user vouches that the jobs are stopped. */
extern Company guard_company(Guard *guard, Bytes partition, bool jobs_are_stopped);

/* Is it left to us? Then no job remembers files that a compaction of ours would replace. */
static inline bool
leaves_compaction_to_us(Company company)
{
	return company.kind <= JOB_WRITE_ONLY;
}

/* Returns NULL if the operation is safe. A NULL partition stands for any of them. */
extern const Refusal *guard_refusal(Guard *guard, TableOperation operation,
									const PartitionState *partition);

/*
 * Raises that refusal, unless the user vouches that the jobs are stopped. Returns the operations
 * that the commit must ask about again: this one, or none after such a word.
 */
extern OperationSet guard_require(Guard *guard, TableOperation operation,
								  const PartitionState *partition, bool jobs_are_stopped);

/* For the commit, with what guard_require() has returned. */
extern void guard_require_again(Guard *guard, OperationSet guarded,
								const PartitionState *partition);

/*
 * For a change of options. "before" is not the guard's schema if the transaction has changed them
 * once already.
 */
extern const Refusal *guard_options_refusal(Guard *guard, const TableSchema *before,
											const TableSchema *after);

/*
 * Has a job been in this partition in its last few checkpoints? Then it may still have buckets open
 * there, and remember their keys even if the files go.
 */
extern bool guard_sees_open_buckets(Guard *guard, const PartitionState *partition);

#endif
