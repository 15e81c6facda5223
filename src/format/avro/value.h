/* Avro's values as Paimon's, for data files. */
#ifndef PAIMON_FORMAT_AVRO_VALUE_H
#define PAIMON_FORMAT_AVRO_VALUE_H

#include "format/avro/schema.h"
#include "vector/value.h"

/* How values that were written with one schema are read as one type. */
typedef struct AvroReading AvroReading;

extern AvroReading *avro_reading_create(const AvroSchema *written, const DataType *type,
										const char *column, const Origin *origin);

/* For a scalar type. Bytes in the result point into the input. */
extern Value avro_read_scalar(const AvroReading *reading, Cursor *input);

/* Appends a value of any type as an item of vector/nested.h. */
extern void avro_read_item(const AvroReading *reading, Cursor *input, StringInfo out);

#endif
