/*
 * Hides an object store's latency between splits. While one split is read, the footers of the next
 * few are being fetched, and the very next is already open.
 */
#ifndef PAIMON_READ_LOOKAHEAD_H
#define PAIMON_READ_LOOKAHEAD_H

#include "read/plan/split.h"

typedef BatchSource *(*SplitOpener)(void *argument, const Split *split);

typedef struct Lookahead Lookahead;

/* Returns NULL if looking ahead would gain nothing. */
extern Lookahead *lookahead_create(const ScanSpec *spec, SplitSupplier supplier,
								   void *supplier_argument, SplitOpener opener,
								   void *opener_argument);

/* The next split's rows, or NULL at the end. Its memory passes to the current context. */
extern BatchSource *lookahead_next(Lookahead *lookahead);

#endif
