/*
 * The aggregate functions that gather the entries of arrays and maps: Java's FieldCollectAgg,
 * FieldMergeMapAgg, FieldMergeMapWithKeyTimeAgg, FieldNestedUpdateAgg and
 * FieldNestedPartialUpdateAgg.
 *
 * Java rebuilds the whole array or map for each record. Here the entries stay open, indexed by key,
 * until the last record of the row, so that adding one costs only its own size.
 */
#ifndef PAIMON_READ_MERGE_ENTRY_COLLECTOR_H
#define PAIMON_READ_MERGE_ENTRY_COLLECTOR_H

#include "table/schema/schema.h"
#include "vector/value.h"

typedef enum CollectorKind
{
	COLLECT,
	MERGE_MAP,
	MERGE_MAP_BY_TIME,
	NESTED_UPDATE,
	NESTED_PARTIAL_UPDATE
} CollectorKind;

typedef struct EntryCollector EntryCollector;

/* Returns NULL unless the function fits the field. */
extern EntryCollector *entry_collector_create(const TableSchema *schema, const Field *field,
											  CollectorKind kind);

/* These work as their namesakes in aggregator.h do. */
extern void entry_collector_reset(EntryCollector *collector);
extern Value entry_collector_add(EntryCollector *collector, Value state, Value input);
extern Value entry_collector_add_older(EntryCollector *collector, Value state, Value input);
extern Value entry_collector_retract(EntryCollector *collector, Value state, Value input);
extern Value entry_collector_finish(EntryCollector *collector, Value state);
extern void entry_collector_check_input(EntryCollector *collector, Value input);

#endif
