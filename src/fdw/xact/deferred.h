/*
 * Finishes a write set's changes at COMMIT. Statements leave some files unwritten, since each would
 * write the same ones again: deletion vectors, the files that lose replaced rows, hash index files,
 * and the merges of what several statements have added to one bucket.
 */
#ifndef PAIMON_FDW_XACT_DEFERRED_H
#define PAIMON_FDW_XACT_DEFERRED_H

#include "fdw/xact/write_set.h"

extern bool has_deleted_rows(const WriteSet *set);

/* The view must hold every step. The changes go on top of those of the steps. */
extern PartitionChangeArray write_deferred_files(const WriteSet *set, const TableView *view);

/*
 * One change for each partition, of the prelude's steps or else of all others, and then of "last".
 */
extern PartitionChangeArray combine_steps(const WriteSet *set, bool of_prelude,
										  PartitionChangeArray last);

#endif
