/* Reads the options of servers, user mappings, foreign tables and their columns. */
#ifndef PAIMON_FDW_FOREIGN_OPTIONS_H
#define PAIMON_FDW_FOREIGN_OPTIONS_H

#include "table/catalog/time_travel.h"

#include "foreign/foreign.h"

/* NULL if it is absent. */
extern const char *fdw_option(List *options, const char *name);
extern const char *fdw_option_trimmed(List *options, const char *name);
extern bool fdw_option_boolean(List *options, const char *name, bool fallback);
extern int64 fdw_option_integer(List *options, const char *name, int64 fallback);

/* In milliseconds. The option is present, and the zone is that of a value without an offset. */
extern int64 fdw_option_instant(List *options, const char *name, TimeZone *zone);

/* The hint is "It must be <expected>." */
extern void fail_option_value(const char *name, const char *value, const char *expected);
extern void fail_option_because(const char *name, const char *value, const char *cause,
								const char *expected);

/* The name of the option by which a foreign table travels in time, or NULL. */
extern const char *fdw_travel_option(List *options);
extern TimeTravel fdw_time_travel(List *options, TimeZone *zone);

/*
 * Does a server with these options use a REST catalog? Its "warehouse" is then a name, or absent.
 */
extern bool fdw_options_are_rest(List *options);

/* Does a server with these options reach into an object store? */
extern bool fdw_options_are_remote(List *options);

#endif
