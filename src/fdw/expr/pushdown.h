/* Lets a test insist that its query runs on vectors, since a fallback gives the same rows. */
#ifndef PAIMON_FDW_EXPR_PUSHDOWN_H
#define PAIMON_FDW_EXPR_PUSHDOWN_H

#include "base/base.h"

/* Call it on falling back to PostgreSQL. It fails if paimon_fdw.debug_require_pushdown is on. */
extern void require_pushdown(const char *what);

#endif
