/* The half of S3's ObjectDialect that spells and signs requests. */
#ifndef PAIMON_STORAGE_S3_REQUEST_H
#define PAIMON_STORAGE_S3_REQUEST_H

#include "storage/object/dialect.h"

extern HttpRequest s3_build_request(const void *config, const ObjectRequest *request);
extern void s3_sign_request(const void *config, HttpRequest *request);

#endif
