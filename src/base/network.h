/* What a network client needs of PostgreSQL. */
#ifndef PAIMON_BASE_NETWORK_H
#define PAIMON_BASE_NETWORK_H

#include "base/base.h"

/* Counts that many sockets against the limit on descriptors, for the rest of the process's life. */
extern void network_reserve_sockets(int count);

/* Between these two calls, pg_stat_activity shows a wait. */
extern void network_wait_begin(void);
extern void network_wait_end(void);

/* A random pause between half of this one and all of it, so that retries do not come together. */
extern int network_jitter(int millis);

/* In hexadecimal. */
extern char *sha256_text(Bytes bytes);

#endif
