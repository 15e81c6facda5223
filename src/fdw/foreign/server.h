/* A foreign server and a user's mapping, as the catalog and the storage that they describe. */
#ifndef PAIMON_FDW_FOREIGN_SERVER_H
#define PAIMON_FDW_FOREIGN_SERVER_H

#include "table/catalog/lookup.h"

#include "foreign/foreign.h"

extern bool server_is_paimon(const ForeignServer *server);

/* Why its options forbid changes, as a hint; NULL if they allow them. */
extern const char *server_read_only_reason(const ForeignServer *server);

/* With that user's mapping. InvalidOid stands for the current user. */
extern Catalog server_catalog(const ForeignServer *server, Oid user);

#endif
