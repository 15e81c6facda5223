/*
 * One version of a table's definition: its columns, keys and options (Java's TableSchema).
 *
 * Each version is a JSON file that never changes. A data file names the version that it was written
 * with, and its columns are matched to today's by field id.
 */
#ifndef PAIMON_TABLE_SCHEMA_SCHEMA_H
#define PAIMON_TABLE_SCHEMA_SCHEMA_H

#include "base/array.h"
#include "base/json.h"
#include "base/map.h"
#include "vector/type.h"

typedef struct Field
{
	int id;
	const char *name;
	DataType type;
	int position;		 /* among the schema's fields; -1 for the system columns below */
	const char *comment; /* or NULL, as is default_value */
	const char *default_value;
	size_t default_size; /* default_value can hold a NUL */
} Field;

typedef ArrayOf(const Field *) FieldArray;

/* Paimon's system columns, with the ids of Java's SpecialFields. */
extern const Field row_id_field;
extern const Field sequence_number_field;
extern const Field value_kind_field;
extern const Field row_kind_field; /* _VALUE_KIND as text, such as "+I" */

/* Ours: a number that finds a row again within one snapshot. See table/manifest/row_address.h. */
extern const Field row_address_field;

/* Ours: when the file that holds a record was made. */
extern const Field file_time_field;

/* What a record of a primary-key table does to its key. The numbers are those of _VALUE_KIND. */
typedef enum RowKind
{
	ROW_INSERT,
	ROW_UPDATE_BEFORE,
	ROW_UPDATE_AFTER,
	ROW_DELETE
} RowKind;

static inline const char *
row_kind_name(RowKind kind)
{
	static const char *const names[] = {"+I", "-U", "+U", "-D"};

	return names[kind];
}

static inline bool
is_retraction(int64 kind)
{
	return kind == ROW_UPDATE_BEFORE || kind == ROW_DELETE;
}

/* The special values of the option "bucket". The second is also the number of a bucket. */
#define UNHASHED_BUCKETS (-1)
#define POSTPONED_BUCKET (-2)

/* How a new row gets its bucket (Java's BucketMode). */
typedef enum BucketMode
{
	BUCKETS_FIXED,	   /* by the hash of its bucket key */
	BUCKETS_DYNAMIC,   /* by an index of the keys, also where they span partitions */
	BUCKETS_POSTPONED, /* later, when a compaction takes it from the postponed bucket */
	BUCKETS_UNAWARE	   /* not at all: an append table whose files are all in bucket 0 */
} BucketMode;

/* How the records of one key become a row. */
typedef enum MergeEngine
{
	ENGINE_DEDUPLICATE,
	ENGINE_PARTIAL_UPDATE,
	ENGINE_AGGREGATION,
	ENGINE_FIRST_ROW,
	ENGINE_UNKNOWN
} MergeEngine;

typedef struct TableSchema
{
	const Origin *origin;
	const json_t *document;
	int64 format_version; /* of the schema file: 1 up to Paimon 0.7 */
	int64 id;
	FieldArray fields;
	Map *fields_by_id;
	FieldArray partition_keys;
	FieldArray primary_keys;
	FieldArray sort_keys; /* the primary key without the partition columns */
	const json_t *options;

	/* The options that every layer asks about. */
	int bucket_count;
	BucketMode bucket_mode;
	MergeEngine engine;
	bool deletion_vectors;
	bool row_tracking;
	bool data_evolution;
} TableSchema;

extern DataType schema_parse_type(const json_t *json, const Origin *origin);
extern TableSchema *schema_from_json(const json_t *document, const Origin *origin);

static inline bool
schema_has_primary_key(const TableSchema *schema)
{
	return schema->primary_keys.count > 0;
}

/* Can one primary key have a row in each of several partitions? */
static inline bool
keys_span_partitions(const TableSchema *schema)
{
	return schema_has_primary_key(schema) &&
		   schema->primary_keys.count - schema->sort_keys.count < schema->partition_keys.count;
}

/* These return NULL, or -1, if there is no such field. */
extern const Field *schema_field_by_id(const TableSchema *schema, int id);
extern const Field *schema_field_by_name(const TableSchema *schema, const char *name);
extern int fields_find(FieldArray fields, int id);

/* Adds the field unless it is there, and returns its place. */
extern int fields_include(FieldArray *fields, const Field *field);
extern FieldArray fields_copy(FieldArray fields);

/* Each compares the two lists in order. The second goes by the names of the types. */
extern bool fields_have_same_ids(FieldArray a, FieldArray b);
extern bool fields_have_same_types(FieldArray a, FieldArray b);

/* "a, b", for messages. */
extern const char *fields_describe(FieldArray fields);

#endif
