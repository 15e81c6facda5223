/* The FileMethods that make a whole local file appear at once. */
#ifndef PAIMON_STORAGE_LOCAL_PUBLISH_H
#define PAIMON_STORAGE_LOCAL_PUBLISH_H

#include "storage/backend/methods.h"

extern void local_publish(Store *store, const Origin *origin, Bytes content, bool *may_be_visible);
extern void local_replace(Store *store, const Origin *origin, Bytes content);

#endif
