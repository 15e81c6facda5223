/* Reads a REST catalog's options for Java's S3FileIO and OSSFileIO: keys, address, encryption. */
#ifndef PAIMON_STORAGE_S3_CATALOG_OPTIONS_H
#define PAIMON_STORAGE_S3_CATALOG_OPTIONS_H

#include "storage/backend/methods.h"

extern bool s3_accepts_grant(const struct json_t *grant);

/* Sets the encryption and keys. Fails if the keys would go to AWS although they are another's. */
extern void s3_follow_catalog(void *config, const char *warehouse,
							  const CatalogStoreOptions *catalog);

#endif
