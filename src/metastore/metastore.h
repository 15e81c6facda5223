/* The kinds of catalog that exist. table/catalog/catalog.h says how to add one. */
#ifndef PAIMON_METASTORE_METASTORE_H
#define PAIMON_METASTORE_METASTORE_H

#include "table/catalog/table.h"

/* It ends with NULL. */
extern const CatalogMethods *const metastores[];

/* For a server without the option "metastore". */
#define DEFAULT_METASTORE (metastores[0])

/* By its name in any letter case. NULL if there is none. */
extern const CatalogMethods *metastore_find(const char *name);

/* Reads what table_serialize() wrote. */
extern Table *table_deserialize(Cursor *cursor);

#endif
