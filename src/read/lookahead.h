/* On an object store, starts on the next splits while the current one is read. */
#ifndef PAIMON_READ_LOOKAHEAD_H
#define PAIMON_READ_LOOKAHEAD_H

#include "read/plan/split.h"

typedef BatchSource *(*SplitOpener)(void *argument, const Split *split);

typedef struct Lookahead Lookahead;

/* Returns NULL if looking ahead would gain nothing. */
extern Lookahead *lookahead_create(const ScanSpec *spec, SplitSupplier supplier,
								   void *supplier_argument, SplitOpener opener,
								   void *opener_argument);

/* The next split, opened in the current context; or NULL. */
extern BatchSource *lookahead_next(Lookahead *lookahead);

#endif
