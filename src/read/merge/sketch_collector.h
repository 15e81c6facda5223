/*
 * The aggregate functions that unite bitmaps and sketches: Java's FieldRoaringBitmap32Agg,
 * FieldRoaringBitmap64Agg, FieldThetaSketchAgg and FieldHllSketchAgg. As there, a value is parsed
 * only when it meets another.
 */
#ifndef PAIMON_READ_MERGE_SKETCH_COLLECTOR_H
#define PAIMON_READ_MERGE_SKETCH_COLLECTOR_H

#include "format/sketch/union.h"
#include "table/schema/schema.h"
#include "vector/value.h"

typedef struct SketchCollector SketchCollector;

extern SketchCollector *sketch_collector_create(const TableSchema *schema, const Field *field,
												const UnionMethods *methods);

/* These work as aggregator_add(), aggregator_finish() and aggregator_check_input() do. */
extern Value sketch_collector_add(SketchCollector *collector, Value state, Value input,
								  bool is_older);
extern Value sketch_collector_finish(SketchCollector *collector, Value state);
extern void sketch_collector_check_input(SketchCollector *collector, Bytes input);

#endif
