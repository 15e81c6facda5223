/* Amazon's S3, and the stores that speak its protocol, such as MinIO and Alibaba's OSS. */
#ifndef PAIMON_STORAGE_S3_STORE_H
#define PAIMON_STORAGE_S3_STORE_H

#include "storage/backend/methods.h"

extern const StorageMethods s3_storage;

#endif
