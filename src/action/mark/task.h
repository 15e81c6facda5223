/*
 * Builds and writes the deletion vectors of a delete, in one process or in several.
 *
 * A data file can have only one deletion vector, and an index file never changes. So all vectors of
 * an old index file move to new ones, with the new deletions merged in (Java's
 * AppendDeleteFileMaintainer). What must stay true: an old index file is in exactly one VectorMove,
 * together with each touched data file that it has a vector for. Otherwise two processes would
 * write a vector for one data file.
 */
#ifndef PAIMON_ACTION_MARK_TASK_H
#define PAIMON_ACTION_MARK_TASK_H

#include "table/manifest/paths.h"
#include "table/view.h"

/* The least that a process can be given. */
typedef struct VectorMove
{
	const IndexEntry *index;		 /* NULL for data files that have no vector yet */
	ArrayOf(const Anchor *) anchors; /* the data files that lose rows */
	PartitionChange *change;		 /* gets the new index files */
} VectorMove;

typedef ArrayOf(VectorMove) VectorMoveArray;

/*
 * Those of one partition follow each other. The vectors do not depend on the number of processes.
 */
extern void write_vector_moves(FileMaker *maker, const Bitmap *deleted, VectorMoveArray moves,
							   int process_count);

#endif
