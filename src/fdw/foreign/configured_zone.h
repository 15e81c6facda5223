/* The time zone in the database server's configuration, whatever a connection has set. */
#ifndef PAIMON_FDW_FOREIGN_CONFIGURED_ZONE_H
#define PAIMON_FDW_FOREIGN_CONFIGURED_ZONE_H

#include "base/clock.h"

/* NULL if it cannot be told. */
extern TimeZone *configured_zone(void);

#endif
