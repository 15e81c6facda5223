/* The options of servers, foreign tables and their columns. */
#ifndef PAIMON_FDW_OPTIONS_H
#define PAIMON_FDW_OPTIONS_H

#include "table/table.h"

#include "foreign/foreign.h"

/* NULL if it is absent. */
extern const char *fdw_option(List *options, const char *name);
extern bool fdw_option_boolean(List *options, const char *name, bool fallback);
extern int64 fdw_option_integer(List *options, const char *name, int64 fallback);

extern bool server_is_paimon(const ForeignServer *server);
extern Catalog server_catalog(const ForeignServer *server);

#endif
