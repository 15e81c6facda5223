/* Keeps the number of manifests from growing with the number of commits. */
#ifndef PAIMON_TABLE_MANIFEST_MERGE_H
#define PAIMON_TABLE_MANIFEST_MERGE_H

#include "table/manifest_writer.h"

/* Returns manifests that describe the same files; the same ones, unless small ones have piled up.
 */
extern ManifestMetaArray manifests_merge(FileMaker *maker, ManifestMetaArray manifests);

#endif
