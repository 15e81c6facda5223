/* Reads manifest lists, manifests and index manifests. */
#ifndef PAIMON_TABLE_MANIFEST_MANIFEST_READER_H
#define PAIMON_TABLE_MANIFEST_MANIFEST_READER_H

#include "table/catalog/snapshot.h"
#include "table/manifest/manifest.h"
#include "table/schema/schema.h"

/*
 * Yields the entries of one manifest. A query drops most of them after one look, so each is decoded
 * into the same memory, and keeping one is a second step.
 */
typedef struct ManifestReader ManifestReader;

/* For any file of the manifest folder that is about to be read. The size may be NULL_INTEGER. */
extern void manifest_prefetch(const Table *table, const char *name, int64 size);

#define MANIFESTS_IN_FLIGHT 16

/* Keeps the next few manifests in flight. Call it before opening the one at this place. */
extern void manifests_prefetch(const Table *table, ManifestMetaArray manifests, int place);

extern ManifestReader *manifest_open(const Table *table, const ManifestMeta *manifest);

/* For keeping every entry: each lasts as long as the current context, with no second step. */
extern ManifestReader *manifest_open_lasting(const Table *table, const ManifestMeta *manifest);

/* The entry is valid until the next call. At the end the reader closes itself and returns NULL. */
extern const ManifestEntry *manifest_next(ManifestReader *reader);

/* A lasting copy of the last entry, in the current context. */
extern ManifestEntry *manifest_keep(ManifestReader *reader);

extern ManifestMetaArray manifest_list_read(const Table *table, ManifestListName list);

/* The base manifests, then the delta's. Both routines take NULL for "no snapshot". */
extern ManifestMetaArray snapshot_manifests(const Table *table, const TableSnapshot *snapshot);
extern IndexEntryArray snapshot_index_entries(const Table *table, const TableSnapshot *snapshot);

/* For files that a concurrent expiry may have removed. Each returns NULL or false if it has. */
extern ManifestReader *manifest_open_if_present(const Table *table, const ManifestMeta *manifest);
extern bool manifest_list_read_if_present(const Table *table, ManifestListName list,
										  ManifestMetaArray *manifests);
extern bool index_entries_read_if_present(const Table *table, const char *name,
										  IndexEntryArray *entries);

/* Must a commit on top of this snapshot, or of none, write its manifests in ORC? */
extern bool manifests_are_orc(const Table *table, const TableSchema *schema,
							  const TableSnapshot *snapshot);

#endif
