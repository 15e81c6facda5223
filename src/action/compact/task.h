/* Runs a compaction's rewrites, each as a task for one process. */
#ifndef PAIMON_ACTION_COMPACT_TASK_H
#define PAIMON_ACTION_COMPACT_TASK_H

#include "action/compact/compaction.h"

/* Fills in what each rewrite has written. */
extern void run_rewrites(const Compaction *compaction, RewriteArray rewrites, StagedFiles *staged);

#endif
