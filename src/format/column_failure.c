#include "format/column_failure.h"

void
fail_column_type(const Origin *origin, const char *column, const DataType *type)
{
	fail_damaged(origin, "column \"%s\" is not stored as a %s is", column, type->name);
}

void
fail_value_too_large(const Origin *origin, const char *column, const DataType *type)
{
	fail_damaged(origin, "a value of column \"%s\" is too large for %s", column, type->name);
}

void
fail_decimal_size(const Origin *origin, const char *column, size_t size)
{
	fail_damaged(origin, "a decimal of column \"%s\" has %zu bytes", column, size);
}

void
fail_dictionary_size(const Origin *origin, const char *column)
{
	fail_damaged(origin, "the dictionary of column \"%s\" claims more entries than it has bytes",
				 column);
}

void
fail_dictionary_code(const Origin *origin, const char *column)
{
	fail_damaged(origin, "a value of column \"%s\" lies outside its dictionary", column);
}

void
fail_shared_shredding(const Origin *origin, const char *column)
{
	fail_unsupported_file(origin, "the shared-shredding layout of map column \"%s\"", column);
}
