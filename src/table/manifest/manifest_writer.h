/* Writes manifest lists, manifests and index manifests. */
#ifndef PAIMON_TABLE_MANIFEST_MANIFEST_WRITER_H
#define PAIMON_TABLE_MANIFEST_MANIFEST_WRITER_H

#include "table/catalog/snapshot.h"
#include "table/manifest/paths.h"

/* Writes entries in order, into as many manifests as the table's target size asks for. */
typedef struct ManifestWriter ManifestWriter;

extern int64 manifest_target_size(const TableSchema *schema);

extern ManifestWriter *manifest_writer_create(FileMaker *maker);

/* Writes the entry as if it had the given kind. */
extern void manifest_writer_add(ManifestWriter *writer, const ManifestEntry *entry, EntryKind kind);

/* Takes an existing manifest into the result as it is, after the entries so far. */
extern void manifest_writer_reuse(ManifestWriter *writer, const ManifestMeta *manifest);
extern ManifestMetaArray manifest_writer_finish(ManifestWriter *writer);

extern ManifestListName manifest_list_write(FileMaker *maker, ManifestMetaArray manifests);

/* Returns the file's name, or NULL if there are no entries. */
extern const char *index_manifest_write(FileMaker *maker, IndexEntryArray entries);

#endif
