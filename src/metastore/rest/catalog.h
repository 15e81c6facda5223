/*
 * Paimon's REST catalog (Java: RESTCatalog). A server lists the tables, says where each lies and
 * which snapshot is its latest, and takes the commits. It may also hand out the keys for the files.
 */
#ifndef PAIMON_METASTORE_REST_CATALOG_H
#define PAIMON_METASTORE_REST_CATALOG_H

#include "table/catalog/catalog.h"

extern const CatalogMethods rest_catalog;

#endif
