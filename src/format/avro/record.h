/*
 * Avro records as C structs. One table of fields per struct drives decoding, encoding and the
 * schema text, so the three cannot drift apart.
 *
 *   Avro            C                              null
 *   int, long       int64                          NULL_INTEGER
 *   string          const char *                   NULL
 *   bytes           Bytes                          data is NULL
 *   array           ArrayOf() the item's type      items is NULL
 *   record          the struct; if nullable, a pointer to it
 */
#ifndef PAIMON_FORMAT_AVRO_RECORD_H
#define PAIMON_FORMAT_AVRO_RECORD_H

#include "format/avro/schema.h"

#define NULL_INTEGER PG_INT64_MIN

/* An array that is empty rather than null. */
#define EMPTY_ARRAY                                                                                \
	{                                                                                              \
		.items = palloc(sizeof(int64)), .capacity = 1                                              \
	}

typedef struct AvroField
{
	const char *name;
	size_t offset;
	AvroKind kind;
	bool nullable;
	bool is_tiny; /* a TINYINT, which ORC tells from an INT */
	const char *logical_type;
	const struct AvroRecord *record; /* if it is one */
	const struct AvroField *item;	 /* if it is an array, whose items take 8 bytes in C */
} AvroField;

typedef struct AvroRecord
{
	size_t size;
	const AvroField *fields;
	int field_count;
} AvroRecord;

/* Matches a file's fields to ours, by name. */
typedef struct AvroDecoder AvroDecoder;

extern AvroDecoder *avro_decoder_create(const AvroSchema *written, const AvroRecord *record,
										const Origin *origin);

/* A field of the file that our struct cannot hold, so that a rewrite would lose it; or NULL. */
extern const char *avro_decoder_unknown_field(const AvroDecoder *decoder);

/* Bytes in the result point into the input. Strings and arrays are allocated. */
extern void avro_decode(const AvroDecoder *decoder, Cursor *cursor, void *out);

extern bool avro_holds_null(const AvroField *field, const void *value);
extern void avro_encode(const AvroRecord *record, const void *value, StringInfo out);
extern Bytes avro_schema_text(const AvroRecord *record);

#endif
