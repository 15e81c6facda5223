/* A VARIANT whose common parts a writer has moved to typed columns of their own. */
#ifndef PAIMON_FORMAT_PARQUET_SHREDDED_VARIANT_H
#define PAIMON_FORMAT_PARQUET_SHREDDED_VARIANT_H

#include "format/parquet/metadata.h"
#include "vector/type.h"

#define TYPED_VALUE_NAME "typed_value"

/* The ROW type to read the group as. Each file can shred a column in its own way. */
extern const DataType *shredded_type(const ParquetField *group, const Origin *origin);

/* Turns the items of such a ROW into those of a VARIANT, in the current context. */
extern Bytes shredded_rebuild(const DataType *type, Cursor items);

#endif
