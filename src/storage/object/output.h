/* The FileMethods that replace, copy and remove objects. */
#ifndef PAIMON_STORAGE_OBJECT_OUTPUT_H
#define PAIMON_STORAGE_OBJECT_OUTPUT_H

#include "storage/backend/methods.h"

extern void object_replace(Store *store, const Origin *origin, Bytes content);
extern bool object_copy(Store *store, const Origin *from, const Origin *to, CreatedFiles *created);
extern void object_remove_all(Store *store, const char *table, StringArray paths);

#endif
