/*
 * Differences between PostgreSQL's versions that reach every layer. The rest are in
 * fdw/common/compat.h.
 */
#ifndef PAIMON_BASE_COMPAT_H
#define PAIMON_BASE_COMPAT_H

#include "postgres.h"

#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 190000
#error "paimon_fdw supports PostgreSQL 15 to 18"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#else
#define pgstat_get_local_beentry_by_index pgstat_fetch_stat_local_beentry
#endif

#if PG_VERSION_NUM < 170000
#define WaitEventExtensionNew(name) PG_WAIT_EXTENSION
#endif

#if PG_VERSION_NUM >= 180000
/* It declares a function array_sort(), which must come before our macro of that name. */
#include "utils/fmgrprotos.h"

#define pg_attribute_noreturn() __attribute__((noreturn))
#endif

#endif
