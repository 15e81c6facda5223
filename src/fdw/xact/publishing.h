/* Turns a transaction's steps into snapshots, schemas and tags. */
#ifndef PAIMON_FDW_XACT_PUBLISHING_H
#define PAIMON_FDW_XACT_PUBLISHING_H

#include "fdw/xact/snapshot_ref.h"

/* How far it has come, for PostgreSQL can still abort afterwards. */
typedef struct Publishing
{
	bool may_be_visible; /* the steps' files must then stay */
	bool tag_is_in_doubt;
} Publishing;

typedef struct PublishedSnapshot
{
	const char *table;
	int64 id;
	const char *kind;
} PublishedSnapshot;

typedef ArrayOf(PublishedSnapshot) PublishedSnapshotArray;

extern void publish_steps(Pin *pin, Publishing *publishing);

/* By this connection's last transaction that published any. */
extern PublishedSnapshotArray last_published_snapshots(void);

#endif
