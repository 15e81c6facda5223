/*
 * Consumers: named streaming readers, each with a file that says how far it has read (Java:
 * ConsumerManager). Expiry must keep the snapshots that they have yet to read.
 */
#ifndef PAIMON_TABLE_CATALOG_CONSUMER_H
#define PAIMON_TABLE_CATALOG_CONSUMER_H

#include "table/catalog/table.h"

extern StringArray consumer_names(const Table *table);

/* The first snapshot that it has yet to read. Returns false if the consumer is gone. */
extern bool consumer_read(const Table *table, const char *name, int64 *next_snapshot_id);

#endif
