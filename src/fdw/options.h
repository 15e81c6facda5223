/* The options of servers, foreign tables and their columns. */
#ifndef PAIMON_FDW_OPTIONS_H
#define PAIMON_FDW_OPTIONS_H

#include "table/catalog.h"
#include "table/time_travel.h"

#include "foreign/foreign.h"

/* NULL if it is absent. */
extern const char *fdw_option(List *options, const char *name);
extern bool fdw_option_boolean(List *options, const char *name, bool fallback);
extern int64 fdw_option_integer(List *options, const char *name, int64 fallback);

/* The name of the option by which a foreign table travels in time, or NULL. */
extern const char *fdw_travel_option(List *options);

/* The zone is that of an "as_of" without an offset. */
extern TimeTravel fdw_time_travel(List *options, TimeZone *zone);

extern bool server_is_paimon(const ForeignServer *server);
extern Catalog server_catalog(const ForeignServer *server);

#endif
