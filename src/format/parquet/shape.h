/* Matches a nested type with the fields that store it, in any shape that the format has allowed. */
#ifndef PAIMON_FORMAT_PARQUET_SHAPE_H
#define PAIMON_FORMAT_PARQUET_SHAPE_H

#include "format/parquet/leaf.h"

typedef struct Shape
{
	const DataType *type;
	uint32 definition;	   /* the least definition level of a value that is not NULL */
	bool is_optional;	   /* then one level less means NULL */
	uint32 repetition;	   /* of a list's or a map's further entries; otherwise 0 */
	bool is_shredded;	   /* the type is the ROW that stands for a VARIANT */
	struct Shape *members; /* one for each of the type's */

	/* The leaves below it. A member that the file lacks has none, and is NULL. */
	int first_leaf;
	int end_leaf;
} Shape;

typedef struct ColumnShape
{
	Shape root;
	ArrayOf(LeafReader *) leaves;
} ColumnShape;

/* Opens the leaves. Fails if the field cannot hold values of the type. */
extern ColumnShape shape_match(InputFile *file, const ParquetFooter *footer,
							   const ParquetField *field, const DataType *type);

#endif
