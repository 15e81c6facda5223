/*
 * The aggregate functions that gather the entries of arrays and maps: Java's FieldCollectAgg,
 * FieldMergeMapAgg and FieldNestedUpdateAgg.
 */
#ifndef PAIMON_READ_MERGE_ENTRY_COLLECTOR_H
#define PAIMON_READ_MERGE_ENTRY_COLLECTOR_H

#include "table/schema/schema.h"
#include "vector/value.h"

typedef struct EntryCollector EntryCollector;

/* Returns NULL unless the function is collect, merge_map or nested_update, and fits the field. */
extern EntryCollector *entry_collector_create(const TableSchema *schema, const Field *field,
											  const char *function);

/* Starts on a new key. Within one key, each result frees the one before it. */
extern void entry_collector_reset(EntryCollector *collector);

extern Value entry_collector_add(EntryCollector *collector, Value state, Value input);
extern Value entry_collector_retract(EntryCollector *collector, Value state, Value input);

#endif
