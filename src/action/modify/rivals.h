/*
 * Holds a write by key against what others have committed since it read the table, and against what
 * running jobs have yet to commit. write/bucket/numbering.h explains why.
 *
 * Other premises compare two states of a partition (commit/premise.h). That cannot tell a write of
 * other keys from one of ours, and beside a job a bucket never stays the same. So this goes through
 * the snapshots in between, and searches the files that they appended for our keys. Those files
 * stay for as long as the snapshots do, even if a compaction has replaced them and dropped a
 * delete.
 */
#ifndef PAIMON_ACTION_MODIFY_RIVALS_H
#define PAIMON_ACTION_MODIFY_RIVALS_H

#include "commit/request.h"

/* Judges PREMISE_KEYS_UNWRITTEN and PREMISE_ROWS_KEPT, and fails with 40001. */
extern void review_keys(const Review *review);

#endif
