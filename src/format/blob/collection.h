/* The record of an ARRAY or a MAP of BLOB. */
#ifndef PAIMON_FORMAT_BLOB_COLLECTION_H
#define PAIMON_FORMAT_BLOB_COLLECTION_H

#include "base/cursor.h"
#include "vector/type.h"

/* Does Paimon keep the type in blob files, as one of these? */
extern bool type_is_blob_collection(const DataType *type);

/* Returns the value in the form of vector/nested.h, in the current context. */
extern Bytes blob_collection_decode(const DataType *type, Cursor record);

#endif
