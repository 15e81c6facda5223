/* What metadata shows of Java's jobs. Nothing in it proves that one has stopped. */
#ifndef PAIMON_ACTION_WRITER_TRACES_H
#define PAIMON_ACTION_WRITER_TRACES_H

#include "table/view.h"

/* A streaming job's last snapshot within an hour, or NULL. A NULL kind stands for any. */
extern const TableSnapshot *recent_streaming_snapshot(const TableView *view, const char *kind);

/* Are there rows whose changelog a compaction by Java has yet to write? */
extern bool awaits_changelog(const TableSchema *schema, const PartitionState *partition);

#endif
