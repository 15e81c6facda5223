/* The binary encoding of VARIANT values, which Paimon shares with Parquet and Spark. */
#ifndef PAIMON_FORMAT_VARIANT_H
#define PAIMON_FORMAT_VARIANT_H

#include "base/cursor.h"
#include "vector/value.h"

/* Java's GenericVariantUtil refuses a larger value. */
#define VARIANT_SIZE_LIMIT (128 * 1024 * 1024)

/* The names of all objects' fields, which a value refers to by number. */
typedef struct VariantNames
{
	uint32 count;
	int offset_size;
	Cursor offsets;
	Cursor text;
} VariantNames;

typedef enum VariantKind
{
	VARIANT_SCALAR,
	VARIANT_OBJECT,
	VARIANT_ARRAY
} VariantKind;

/* The outermost level of a value. */
typedef struct Variant
{
	VariantKind kind;
	Bytes encoded; /* all of it, and no more */

	/* A scalar. A UUID is given as its text. */
	DataType type;
	Value value;

	/* An object or an array. */
	uint32 count;
	int id_size;
	int offset_size;
	Cursor ids;
	Cursor offsets;
	Cursor members;
} Variant;

extern VariantNames variant_names(Cursor metadata);
extern Bytes variant_name(const VariantNames *names, uint32 id);
extern Variant variant_parse(Cursor value);

/* The index must be less than the container's count. */
extern Cursor variant_member(const Variant *container, uint32 index);
extern Bytes variant_member_name(const Variant *object, uint32 index, const VariantNames *names);

#endif
