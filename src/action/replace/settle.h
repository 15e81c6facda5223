/*
 * Turns a transaction's replaced rows (edits.h) into files that every reader understands. It runs
 * once, at COMMIT, so that a file is rewritten once however many statements have touched it.
 *
 * Without deletion vectors, each file that has a dead record is written anew at its level, and the
 * replacements of that level go in with it. With them, the dead records above level 0 are only
 * marked, and their replacements form a run below all others. Level 0 is rewritten either way,
 * since a compaction would have to apply a vector there anyway.
 *
 * All goes out as one OVERWRITE, with the transaction's other writes. Where readers see those only
 * once they are lifted (action/lift/lift.h), the same snapshot lifts them. Otherwise a key that
 * was deleted and inserted again would be missing for a while.
 *
 * What must stay true:
 *
 * - The files of a level above 0 do not overlap, and a bucket has one file of deletion vectors.
 * - A rewritten file of level 0 keeps the bounds of its sequence numbers, by which Java orders such
 *   files.
 * - No file that a statement wrote for its replacements is published.
 */
#ifndef PAIMON_ACTION_REPLACE_SETTLE_H
#define PAIMON_ACTION_REPLACE_SETTLE_H

#include "table/manifest/paths.h"
#include "table/view.h"

/*
 * The view has all of the transaction's work, and "writes" are its changes other than the prelude.
 * The result goes on top of them.
 */
extern PartitionChangeArray settle_replacements(const TableView *view, PartitionChangeArray writes,
												FileMaker *maker);

#endif
