/*
 * Removes the files that Paimon made and nothing needs, such as those of a failed write. Java's
 * counterpart is OrphanFilesClean.
 */
#ifndef PAIMON_ACTION_RECLAIM_ORPHANS_H
#define PAIMON_ACTION_RECLAIM_ORPHANS_H

#include "action/reclaim/reachable.h"

typedef struct OrphanRequest
{
	int64 older_than_millis; /* a newer file may belong to a write that has yet to commit */
	bool dry_run;
	CandidateVisitor report;
	void *argument;
} OrphanRequest;

extern void remove_orphans(Table *table, const TableSchema *schema, const OrphanRequest *request);

#endif
