/*
 * A BLOB column of a primary-key table. In place of each blob the data file has a descriptor, which
 * points into a pack, a .managed.blob file (Java's PrimaryKeyBlobExternalizer). Compactions copy
 * only the descriptors.
 */
#ifndef PAIMON_READ_COLUMN_MANAGED_BLOB_COLUMN_H
#define PAIMON_READ_COLUMN_MANAGED_BLOB_COLUMN_H

#include "format/reader.h"
#include "read/plan/split.h"

/*
 * The descriptors are read before their rows are, to size the batches. So no other column may share
 * their FileReader. The type is BLOB, or a collection of those.
 */
extern ColumnReader *managed_blob_column(const ScanSpec *spec, const ManifestEntry *entry,
										 ColumnReader *descriptors, const DataType *type);

#endif
