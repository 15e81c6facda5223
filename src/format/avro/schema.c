#include "format/avro/schema.h"

#include "base/file_limits.h"
#include "base/json.h"
#include "base/map.h"

const char *const avro_kind_names[] = {
	[AVRO_NULL] = "null",	[AVRO_BOOLEAN] = "boolean", [AVRO_INT] = "int",
	[AVRO_LONG] = "long",	[AVRO_FLOAT] = "float",		[AVRO_DOUBLE] = "double",
	[AVRO_BYTES] = "bytes", [AVRO_STRING] = "string",	[AVRO_RECORD] = "record",
	[AVRO_ARRAY] = "array", [AVRO_MAP] = "map",			[AVRO_UNION] = "union",
	[AVRO_ENUM] = "enum",	[AVRO_FIXED] = "fixed",
};

typedef struct SchemaParser
{
	const Origin *origin;
	Map *named_types; /* their JSON, by name without namespace */
	int node_count;	  /* named types let a short text describe a huge tree */
	int depth;
} SchemaParser;

static AvroSchema *parse_type(SchemaParser *parser, const json_t *json);

static Bytes
short_name(const char *name)
{
	const char *dot = strrchr(name, '.');

	return bytes_of_string(dot != NULL ? dot + 1 : name);
}

static int
kind_by_name(const char *name)
{
	for (int kind = 0; kind < (int) lengthof(avro_kind_names); kind++)
		if (kind != AVRO_UNION && strcmp(name, avro_kind_names[kind]) == 0)
			return kind;
	return -1;
}

static int64
logical_scale(const json_t *json, AvroKind kind)
{
	const char *name = json_string_value(json_object_get(json, "logicalType"));

	if (name == NULL)
		return 0;
	if (kind == AVRO_BYTES || kind == AVRO_FIXED)
		return json_integer_value(json_object_get(json, "scale"));
	return string_ends_with(name, "-millis")   ? 3
		   : string_ends_with(name, "-micros") ? 6
		   : string_ends_with(name, "-nanos")  ? 9
											   : 0;
}

static void
parse_fields(SchemaParser *parser, const json_t *json, AvroSchema *record)
{
	const json_t *fields = member_of_type(json, "fields", JSON_ARRAY, parser->origin);

	for (size_t i = 0; i < json_array_size(fields); i++)
	{
		const json_t *field = json_array_get(fields, i);
		AvroSchema *child = parse_type(parser, json_object_get(field, "type"));

		child->field_name = member_string(field, "name", parser->origin);
		array_push(record->children, child);
	}
}

static void
parse_branches(SchemaParser *parser, const json_t *json, AvroSchema *schema)
{
	schema->kind = AVRO_UNION;
	for (size_t i = 0; i < json_array_size(json); i++)
	{
		AvroSchema *branch = parse_type(parser, json_array_get(json, i));

		if (branch->kind == AVRO_UNION)
			fail_damaged(parser->origin, "its Avro schema has a union inside a union");
		array_push(schema->children, branch);
	}
}

static AvroSchema *
parse_node(SchemaParser *parser, const json_t *json)
{
	AvroSchema *schema = palloc0(sizeof(AvroSchema));
	const char *name;
	int kind;

	if (json_is_array(json))
	{
		parse_branches(parser, json, schema);
		return schema;
	}

	name = json_is_string(json) ? json_string_value(json)
								: member_string(json, "type", parser->origin);
	kind = kind_by_name(name);
	if (kind < 0 || (kind > AVRO_STRING && json_is_string(json)))
	{
		const json_t *named = map_get(parser->named_types, short_name(name));

		if (named == NULL)
			fail_damaged(parser->origin, "its Avro schema uses the undefined type \"%s\"", name);
		return parse_type(parser, named);
	}

	schema->kind = kind;
	schema->scale = logical_scale(json, kind);
	if (kind == AVRO_RECORD)
		parse_fields(parser, json, schema);
	else if (kind == AVRO_ARRAY || kind == AVRO_MAP)
		array_push(
			schema->children,
			parse_type(parser, json_object_get(json, kind == AVRO_ARRAY ? "items" : "values")));
	else if (kind == AVRO_FIXED)
		schema->fixed_size = member_integer(json, "size", parser->origin);

	/* Defined only now, so that a type cannot contain itself. */
	if (kind == AVRO_RECORD || kind == AVRO_ENUM || kind == AVRO_FIXED)
		map_put(parser->named_types, short_name(member_string(json, "name", parser->origin)), json);
	return schema;
}

static AvroSchema *
parse_type(SchemaParser *parser, const json_t *json)
{
	AvroSchema *schema;

	check_stack_depth();
	limit_schema(++parser->node_count, ++parser->depth, parser->origin);
	schema = parse_node(parser, json);
	parser->depth--;
	return schema;
}

AvroSchema *
avro_schema_parse(Bytes text, const Origin *origin)
{
	SchemaParser parser = {.origin = origin, .named_types = map_create()};

	return parse_type(&parser, document_parse(text, origin));
}

const AvroSchema *
avro_without_null(const AvroSchema *schema)
{
	const AvroSchema *found = NULL;

	if (schema->kind != AVRO_UNION)
		return schema;
	array_each(branch, schema->children)
	{
		if (branch->kind == AVRO_NULL)
			continue;
		if (found != NULL)
			return NULL;
		found = branch;
	}
	return found;
}

StringArray
avro_field_names(const AvroSchema *record)
{
	StringArray names = {0};

	array_each(child, record->children)
		array_push(names, child->field_name);
	return names;
}

int64
avro_next_item_count(Cursor *cursor)
{
	int64 signed_count = cursor_zigzag(cursor);
	uint64 count = signed_count < 0 ? -(uint64) signed_count : (uint64) signed_count;

	/* A negative count is followed by the block's size. */
	if (signed_count < 0)
		cursor_zigzag(cursor);
	if (count > cursor_remaining(cursor))
		fail_damaged(cursor->origin, "an Avro array claims more items than it has bytes");
	return (int64) count;
}

static void
skip_items(const AvroSchema *schema, Cursor *cursor)
{
	for (int64 count; (count = avro_next_item_count(cursor)) > 0;)
		for (; count > 0; count--)
		{
			CHECK_FOR_INTERRUPTS();
			if (schema->kind == AVRO_MAP)
				cursor_sized(cursor);
			avro_skip(schema->children.items[0], cursor);
		}
}

void
avro_skip(const AvroSchema *schema, Cursor *cursor)
{
	schema = avro_choose_branch(schema, cursor);
	switch (schema->kind)
	{
		case AVRO_NULL:
		case AVRO_UNION:
			break;
		case AVRO_BOOLEAN:
			cursor_take(cursor, 1);
			break;
		case AVRO_FLOAT:
			cursor_take(cursor, 4);
			break;
		case AVRO_DOUBLE:
			cursor_take(cursor, 8);
			break;
		case AVRO_FIXED:
			cursor_take(cursor, schema->fixed_size);
			break;
		case AVRO_INT:
		case AVRO_LONG:
		case AVRO_ENUM:
			cursor_varint(cursor);
			break;
		case AVRO_BYTES:
		case AVRO_STRING:
			cursor_sized(cursor);
			break;
		case AVRO_RECORD:
			CHECK_FOR_INTERRUPTS();
			check_stack_depth();
			array_each(field, schema->children)
				avro_skip(field, cursor);
			break;
		case AVRO_ARRAY:
		case AVRO_MAP:
			check_stack_depth();
			skip_items(schema, cursor);
			break;
	}
}
