/*
 * Paimon's file system catalog (Java: FileSystemCatalog). The warehouse has a folder for each
 * database, and that has one for each table. Nothing else records them.
 */
#ifndef PAIMON_METASTORE_FILESYSTEM_CATALOG_H
#define PAIMON_METASTORE_FILESYSTEM_CATALOG_H

#include "table/catalog/catalog.h"

extern const CatalogMethods filesystem_catalog;

#endif
