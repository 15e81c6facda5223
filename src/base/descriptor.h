/*
 * Local files and folders, opened through PostgreSQL's fd.c so that they count against its limit on
 * descriptors. A failure gives NULL, false or -1, and leaves errno for the caller to word.
 */
#ifndef PAIMON_BASE_DESCRIPTOR_H
#define PAIMON_BASE_DESCRIPTOR_H

#include "base/array.h"

/* Closed with the context that was current when it was opened. */
typedef struct Descriptor Descriptor;

extern Descriptor *descriptor_open(const char *path, int flags, mode_t mode);

/* The kernel's descriptor. fd.c may close it during the next call here. */
extern int descriptor_number(Descriptor *descriptor);

/* Returns the bytes read, fewer only at the end of the file, or -1. */
extern int64 descriptor_read(Descriptor *descriptor, int64 offset, void *out, size_t size);
extern bool descriptor_write(Descriptor *descriptor, int64 offset, Bytes bytes);
extern bool descriptor_sync(Descriptor *descriptor);
extern void descriptor_close(Descriptor *descriptor);

extern bool folder_list(const char *path, StringArray *names);

#endif
