/* The FileMethods of every object store. Their Store is made by object_store_create(). */
#ifndef PAIMON_STORAGE_OBJECT_FILES_H
#define PAIMON_STORAGE_OBJECT_FILES_H

#include "storage/backend/methods.h"

extern const FileMethods object_files;

#endif
