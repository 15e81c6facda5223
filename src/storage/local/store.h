/* The folders of PostgreSQL's own machine, network mounts included. */
#ifndef PAIMON_STORAGE_LOCAL_STORE_H
#define PAIMON_STORAGE_LOCAL_STORE_H

#include "storage/backend/methods.h"

extern const StorageMethods local_storage;

#endif
