/* The method of FileMethods that creates an object unless its name is taken. */
#ifndef PAIMON_STORAGE_OBJECT_PUBLISH_H
#define PAIMON_STORAGE_OBJECT_PUBLISH_H

#include "storage/backend/methods.h"

extern void object_publish(Store *store, const Origin *origin, Bytes content, bool *may_be_visible);

#endif
