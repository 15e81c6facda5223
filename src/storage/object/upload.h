/*
 * The FileMethods that write a new object. A small one is one put. A larger one goes in parts, each
 * sent while the next is filled, so an upload holds two parts in memory at most. One that is not
 * finished when the context of its creation is reset is aborted, since stores charge for its parts.
 */
#ifndef PAIMON_STORAGE_OBJECT_UPLOAD_H
#define PAIMON_STORAGE_OBJECT_UPLOAD_H

#include "storage/backend/methods.h"

extern OutputFile *upload_create(Store *store, const Origin *origin, CreatedFiles *created);
extern void upload_append(OutputFile *file, Bytes bytes);
extern void upload_finish(OutputFile *file);

#endif
