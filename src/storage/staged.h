/* The inside of StagedFiles, for the front of storage/. */
#ifndef PAIMON_STORAGE_STAGED_H
#define PAIMON_STORAGE_STAGED_H

#include "storage/backend/methods.h"
#include "storage/storage.h"

struct StagedFiles
{
	const Storage *storage;
	CreatedFiles created;
	FileSeriesArray series; /* in the context of created */
};

#endif
