/*
 * A record has room if its sequence number is not above its bucket's floor (table/jobs/floor.h).
 * One without could beat what a running job commits later.
 *
 * That happens to the key that the job wrote last, and to one that we have changed often. If we
 * are the compactor, the write goes ahead, and its sequel rewrites the bucket with no number above
 * the floor. Otherwise it fails, since nothing else may replace the bucket's files.
 */
#ifndef PAIMON_ACTION_MODIFY_ROOM_H
#define PAIMON_ACTION_MODIFY_ROOM_H

#include "commit/request.h"

/* Gives the changes their caps, or fails with 40001. */
extern void review_room(const Review *review);

#endif
