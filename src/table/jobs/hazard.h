/* Hazards. */
#ifndef PAIMON_TABLE_JOBS_HAZARD_H
#define PAIMON_TABLE_JOBS_HAZARD_H

#include "table/options/operation.h"
#include "table/schema/schema.h"

/* Why a change and a job do not go together. */
typedef struct Hazard
{
	const char *action;
	const char *harm;
	const char *waiver; /* how the user vouches that no job is running */
	const char *remedy;
	bool is_per_partition;
} Hazard;

/* What matters of one job to a change of one partition. */
typedef struct Presence
{
	const TableSchema *schema; /* the job's */
	bool may_compact;
	bool holds;	 /* the partition */
	bool writes; /* rows, there */

	/*
	 * There, by lookup. A job that has yet to compact begins with its own level 0, and so does
	 * notice that its files are gone.
	 */
	bool looks_up;
	bool is_open; /* it has been there in its last few checkpoints */

	/* Anywhere. It compacts only where it writes, and the table then has no other compactor. */
	bool compacts_own_rows;

	/* It would hash a row with another count than the partition has, or than a new one gets. */
	bool miscounts_old;
	bool miscounts_new;
} Presence;

/* NULL if the operation is safe beside that job. The schema is the table's as the change sees it.
 */
extern const Hazard *find_hazard(const TableSchema *schema, TableOperation operation, Presence job);

/* False if no job whatever could make a hazard, which spares reading the table's history. */
extern bool can_be_hazardous(const TableSchema *schema, TableOperation operation);

/* For changing the options of "before" to those of "after", beside a job that has a third schema.
 */
extern const Hazard *find_option_hazard(const TableSchema *job, const TableSchema *before,
										const TableSchema *after);

/* Does a job on this table read every key's partition when it starts (Java's GlobalIndexAssigner)?
 */
extern bool indexes_all_keys(const TableSchema *schema);

#endif
