/* The schema that an Avro file was written with, and skipping values by it. */
#ifndef PAIMON_FORMAT_AVRO_SCHEMA_H
#define PAIMON_FORMAT_AVRO_SCHEMA_H

#include "base/array.h"
#include "base/cursor.h"

typedef enum AvroKind
{
	AVRO_NULL,
	AVRO_BOOLEAN,
	AVRO_INT,
	AVRO_LONG,
	AVRO_FLOAT,
	AVRO_DOUBLE,
	AVRO_BYTES,
	AVRO_STRING,
	AVRO_RECORD,
	AVRO_ARRAY,
	AVRO_MAP,
	AVRO_UNION,
	AVRO_ENUM,
	AVRO_FIXED
} AvroKind;

typedef struct AvroSchema
{
	AvroKind kind;
	const char *field_name; /* if it is a record's field */
	int64 fixed_size;
	int64 scale; /* of a decimal, or the digits after a time's seconds; otherwise 0 */
	ArrayOf(struct AvroSchema *) children; /* fields, branches, or the one item type */
} AvroSchema;

extern const char *const avro_kind_names[];

extern AvroSchema *avro_schema_parse(Bytes text, const Origin *origin);

/* The schema of the values that are not null, or NULL if there is not exactly one. */
extern const AvroSchema *avro_without_null(const AvroSchema *schema);

extern StringArray avro_field_names(const AvroSchema *record);

/* Reads a union's branch number, if the schema is a union, and returns the value's own schema. */
static inline const AvroSchema *
avro_choose_branch(const AvroSchema *schema, Cursor *cursor)
{
	int64 branch;

	if (schema->kind != AVRO_UNION)
		return schema;
	branch = cursor_zigzag(cursor);
	if (branch < 0 || branch >= schema->children.count)
		fail_damaged(cursor->origin, "an Avro union has no branch " INT64_FORMAT, branch);
	return schema->children.items[branch];
}

/* The number of items in the next block of an array or map; 0 at its end. */
extern int64 avro_next_item_count(Cursor *cursor);

extern void avro_skip(const AvroSchema *schema, Cursor *cursor);

#endif
