/*
 * The listings of what one snapshot holds. Their columns are those of Java's FilesTable,
 * ManifestsTable, PartitionsTable, BucketsTable and TableIndexesTable.
 */
#ifndef PAIMON_SYSTEM_CONTENTS_H
#define PAIMON_SYSTEM_CONTENTS_H

#include "system/listing.h"

extern const Listing file_listing;
extern const Listing manifest_listing;
extern const Listing partition_listing;
extern const Listing bucket_listing;
extern const Listing index_listing;

#endif
