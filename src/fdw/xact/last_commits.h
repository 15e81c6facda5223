/* Keeps the snapshots that this connection has last published, for paimon.last_commits(). */
#ifndef PAIMON_FDW_XACT_LAST_COMMITS_H
#define PAIMON_FDW_XACT_LAST_COMMITS_H

#include "table/view.h"

typedef struct PublishedSnapshot
{
	const char *table;
	int64 id;
	const char *kind;
} PublishedSnapshot;

typedef ArrayOf(PublishedSnapshot) PublishedSnapshotArray;

/* A transaction is about to publish. Its first snapshot will replace the earlier ones. */
extern void last_commits_begin(void);
extern void remember_snapshot(const Table *table, const TableSnapshot *snapshot);

/* By this connection's last transaction that published any. */
extern PublishedSnapshotArray last_published_snapshots(void);

#endif
