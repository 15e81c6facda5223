/* The one routine that publishes snapshots. */
#ifndef PAIMON_COMMIT_COMMIT_H
#define PAIMON_COMMIT_COMMIT_H

#include "table/change.h"
#include "table/jobs/guard.h"

typedef struct ChangeSet
{
	Table *table;
	const TableSchema *schema;	  /* that the changes were made under */
	const TableSnapshot *base;	  /* that they were made from; NULL if the table had none */
	PartitionChangeArray changes; /* at most one for each partition */
	const Guard *guard;
	bool tolerate_inserts; /* may rows be inserted meanwhile where vectors change? */

	/*
	 * In place of changes: leave out all that still describes removed files, since it holds some of
	 * their values. That is their manifest entries, and the table's statistics.
	 */
	bool purges;

	/* Likewise: repeat this job's user and identifier, unless it has committed since the base. */
	const ResumePoint *confirms;

	/* They leave a partition with a bucket count that Java must be kept from writing to. */
	bool needs_count_check;

	/* Set once a snapshot may be visible. From then on its files must not be removed. */
	bool *may_be_published;
} ChangeSet;

/*
 * Publishes the changes on top of the latest snapshot, atomically and durably, or fails with 40001
 * if a commit since the base conflicts with them. Returns NULL if nothing was left to change.
 */
extern const TableSnapshot *commit_changes(const ChangeSet *set);

#endif
