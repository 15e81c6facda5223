/*
 * The listings of a branch's small metadata files. They show the present, even in time travel.
 * Their columns are those of Java's SnapshotsTable, SchemasTable, OptionsTable, TagsTable,
 * BranchesTable and ConsumersTable.
 */
#ifndef PAIMON_SYSTEM_HISTORY_H
#define PAIMON_SYSTEM_HISTORY_H

#include "system/listing.h"

extern const Listing snapshot_listing;
extern const Listing schema_listing;
extern const Listing option_listing;
extern const Listing tag_listing;
extern const Listing branch_listing;
extern const Listing consumer_listing;

#endif
