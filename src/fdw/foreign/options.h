/* What the options of servers and foreign tables mean. base/fdw_options.h reads single values. */
#ifndef PAIMON_FDW_FOREIGN_OPTIONS_H
#define PAIMON_FDW_FOREIGN_OPTIONS_H

#include "base/fdw_options.h"
#include "table/catalog/time_travel.h"

#include "foreign/foreign.h"

/* In milliseconds. The option is present, and the zone is that of a value without an offset. */
extern int64 fdw_option_instant(List *options, const char *name, TimeZone *zone);

/* The name of the option by which a foreign table travels in time, or NULL. */
extern const char *fdw_travel_option(List *options);
extern TimeTravel fdw_time_travel(List *options, TimeZone *zone);

/* The kind of catalog that a server with these options has. */
extern const CatalogMethods *fdw_options_metastore(List *options);

/* Is the server's warehouse, or an allowed location, in a store that takes credentials? */
extern bool fdw_options_use_credentials(List *options);

#endif
