/*
 * Finds, among the files that a transaction has added to one partition of a primary-key table,
 * those that a scan has to read.
 *
 * A driver's batch of one-row UPDATEs writes one file for each statement. If every statement looked
 * at all earlier files, the batch would take quadratic time. So files that hold a single key are
 * indexed by the value of each key column. The others are always returned, and left to the scan's
 * own pruning.
 */
#ifndef PAIMON_TABLE_KEY_INDEX_H
#define PAIMON_TABLE_KEY_INDEX_H

#include "table/manifest/manifest.h"
#include "table/schema/schema.h"
#include "vector/filter.h"

typedef struct KeyIndex KeyIndex;

/* The index lives, and grows, in the context that is current at each call of these two. */
extern KeyIndex *key_index_create(const TableSchema *schema);

/* A later file must have the newer records. It must last until it is taken back. */
extern void key_index_add(KeyIndex *index, const ManifestEntry *entry);

/* The newest first. It allocates nothing, and ignores a file whose adding has failed. */
extern void key_index_take_back(KeyIndex *index, const ManifestEntry *entry);

/* Appends the files that can bear on a row that passes the filter, whose columns are given. */
extern void key_index_search(const KeyIndex *index, const Filter *filter, FieldArray columns,
							 EntryArray *found);

/* The same, but of the files that hold just one key, only the newest for each. */
extern void key_index_search_newest(const KeyIndex *index, const Filter *filter, FieldArray columns,
									EntryArray *found);

#endif
