/*
 * Turns a write set's steps into snapshots, schemas and tags, just before PostgreSQL commits.
 *
 * Rows change in up to three snapshots:
 *
 * - The prelude is a COMPACT that the change needs first. It does no harm if nothing follows.
 * - The change is exactly one APPEND or OVERWRITE. A conflict of it fails the transaction.
 * - The sequel is the compaction that shows the change to readers. Once the change is out, COMMIT
 *   must succeed, so a failure here only warns (fdw/xact/sequel.h).
 */
#ifndef PAIMON_FDW_XACT_PUBLISHING_H
#define PAIMON_FDW_XACT_PUBLISHING_H

#include "fdw/xact/write_set.h"

/* How far it has come. An error, here or in PostgreSQL's own commit, can still abort afterwards. */
typedef struct Publishing
{
	bool may_be_visible;  /* something that cannot be taken back; the steps' files must then stay */
	bool tag_is_in_doubt; /* a new tag may exist, and an abort cannot be sure to remove it */
} Publishing;

extern void publish_write_set(WriteSet *set, Publishing *publishing);

#endif
