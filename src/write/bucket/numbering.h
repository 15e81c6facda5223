/*
 * Gives a statement's records their sequence numbers, so that of two commits that change one key
 * the later wins.
 *
 * Of a key's records, the one with the highest number is the newest. Java counts the records of a
 * bucket, and a running job never sees our commits (MergeTreeWriter). So a record of ours must be
 * numbered above the key's present ones, and yet below all that the job will commit. It gets the
 * least number that can do both: one more than the highest of that key's records. A key that has
 * none gets a number far below zero, which leaves room for any number of changes.
 *
 * The commit checks the two things that this cannot (action/modify/rivals.h): that nobody has
 * written the key in the meantime, and that the number is not above the bucket's floor.
 *
 * A point lookup, as in Flink's lookup join, does not compare records. It tries the files of level
 * 0 by their greatest number, descending, then by their least, ascending, and takes the first hit
 * (Java's Levels and LookupUtils). So the entry of our file claims the bucket's greatest number,
 * and a least one below all others. It is then tried before the present files, and after the job's
 * next.
 *
 * An INSERT where no job writes looks nothing up. All its records get the bucket's greatest number
 * plus one, and true bounds, which spare a scan from reading the numbers. A job that we cannot see
 * yet starts from that same number, so only its first record is at risk. A fold of pending files
 * is numbered in that way too.
 *
 * What must stay true:
 *
 * - No code takes an entry's bounds for numbers that occur, or takes a number to be positive.
 * - The records of one key that a transaction writes have ascending numbers, and its files in one
 *   bucket have greatest numbers that never descend. The overlay relies on both.
 */
#ifndef PAIMON_WRITE_BUCKET_NUMBERING_H
#define PAIMON_WRITE_BUCKET_NUMBERING_H

#include "read/merge/rules.h"
#include "write/bucket/destination.h"

typedef struct Numbering Numbering;

/* For the records of one bucket. It lives in the current context, as do the sources below. */
extern Numbering *numbering_create(const WriteState *state, const MergeRules *rules,
								   const PartitionTarget *target, int bucket);

/* For a changelog, whose records are in any order, and whose numbers decide nothing. */
extern BatchSource *number_logged_records(const Numbering *numbering, BatchSource *records);

/* Merges the runs, which sort_into_runs() has made. It may replace them by others first. */
extern BatchSource *number_sorted_records(Numbering *numbering, SpoolRunArray *runs);

/* Sets the bounds of the files that those went into, and adds them to the target's change. */
extern void numbering_finish(const Numbering *numbering, EntryArray files);

#endif
