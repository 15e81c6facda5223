/* Creates and removes local files, durably and with the permissions of their folder. */
#ifndef PAIMON_STORAGE_LOCAL_OUTPUT_H
#define PAIMON_STORAGE_LOCAL_OUTPUT_H

#include "base/descriptor.h"
#include "storage/backend/methods.h"

typedef struct LocalOutput
{
	OutputFile file;
	const char *folder; /* without links, as is path */
	const char *path;
	Descriptor *descriptor;
} LocalOutput;

/* These are FileMethods. */
extern OutputFile *local_create(Store *store, const Origin *origin, CreatedFiles *created);
extern void local_append(OutputFile *file, Bytes bytes);
extern void local_finish(OutputFile *file);
extern bool local_link(Store *store, const Origin *from, const Origin *to, CreatedFiles *created);
extern void local_remove_all(Store *store, const char *table, StringArray paths);
extern void local_remove_empty_folder(Store *store, const Origin *folder);

/* The two halves of local_finish(): they make the content durable, and the names in a folder. */
extern void sync_and_close(LocalOutput *output);
extern void sync_folder(const char *folder, const Origin *origin);

/* Gives the cause in errno. */
extern void fail_to_write(const Origin *origin) pg_attribute_noreturn();

#endif
