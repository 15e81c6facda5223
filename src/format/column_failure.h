/* The errors about a file's column that Parquet, ORC and Avro have in common. */
#ifndef PAIMON_FORMAT_COLUMN_FAILURE_H
#define PAIMON_FORMAT_COLUMN_FAILURE_H

#include "base/failure.h"
#include "vector/type.h"

extern void fail_column_type(const Origin *origin, const char *column, const DataType *type)
	pg_attribute_noreturn();
extern void fail_value_too_large(const Origin *origin, const char *column, const DataType *type)
	pg_attribute_noreturn();
extern void fail_decimal_size(const Origin *origin, const char *column, size_t size)
	pg_attribute_noreturn();
extern void fail_dictionary_size(const Origin *origin, const char *column) pg_attribute_noreturn();
extern void fail_dictionary_code(const Origin *origin, const char *column) pg_attribute_noreturn();
extern void fail_shared_shredding(const Origin *origin, const char *column) pg_attribute_noreturn();

#endif
