/*
 * Rewrites the manifests that a snapshot inherits: into fewer, as Java's ManifestFileMerger does,
 * or without removed files.
 */
#ifndef PAIMON_COMMIT_MANIFEST_MERGE_H
#define PAIMON_COMMIT_MANIFEST_MERGE_H

#include "table/manifest/manifest_writer.h"

/*
 * Returns manifests that describe the same files; the same ones, unless small ones have piled up.
 */
extern ManifestMetaArray manifests_merge(FileMaker *maker, ManifestMetaArray manifests);

extern bool manifests_name_removed_files(ManifestMetaArray manifests);

/* Returns manifests with only the live entries of these, in their order. */
extern ManifestMetaArray manifests_purge(FileMaker *maker, ManifestMetaArray manifests);

#endif
