#include "table/schema/schema.h"

#include "base/file_limits.h"
#include "table/options/option_map.h"

#define NEWEST_SCHEMA_VERSION 3

#define SPECIAL_FIELD(field_id, field_name, type_kind, type_name)                                  \
	{                                                                                              \
		.id = (field_id), .name = (field_name), .position = -1, .type = {                          \
			.kind = (type_kind),                                                                   \
			.layout = LAYOUT_INTEGER,                                                              \
			.name = (type_name)                                                                    \
		}                                                                                          \
	}

const Field row_id_field = SPECIAL_FIELD(2147483642, "_ROW_ID", TYPE_BIGINT, "BIGINT");
const Field sequence_number_field =
	SPECIAL_FIELD(2147483646, "_SEQUENCE_NUMBER", TYPE_BIGINT, "BIGINT");
const Field value_kind_field = SPECIAL_FIELD(2147483645, "_VALUE_KIND", TYPE_TINYINT, "TINYINT");
const Field row_kind_field = {.id = 2147483643,
							  .name = "rowkind",
							  .position = -1,
							  .type = {.kind = TYPE_VARCHAR,
									   .layout = LAYOUT_BYTES,
									   .precision = UNLIMITED_LENGTH,
									   .name = "STRING"}};
const Field row_address_field = SPECIAL_FIELD(-1, "ctid", TYPE_BIGINT, "BIGINT");
const Field file_time_field = SPECIAL_FIELD(-2, "_CREATION_TIME", TYPE_BIGINT, "BIGINT");

static DataType type_from_json(const json_t *json, int depth, const Origin *origin);

static void
add_member(DataType *type, int id, const char *name, DataType member_type)
{
	array_push(
		type->members,
		(TypeMember){id, name, memcpy(palloc(sizeof(DataType)), &member_type, sizeof(DataType))});
}

static void
add_members(DataType *type, const json_t *json, int depth, const Origin *origin)
{
	const json_t *fields =
		type->kind == TYPE_ROW ? member_of_type(json, "fields", JSON_ARRAY, origin) : NULL;
	bool is_multiset = strcmp(type->name, "MULTISET") == 0;

	for (size_t i = 0; i < json_array_size(fields); i++)
	{
		const json_t *field = json_array_get(fields, i);

		add_member(type, (int) member_integer(field, "id", origin),
				   member_string(field, "name", origin),
				   type_from_json(json_object_get(field, "type"), depth, origin));
	}
	if (type->kind == TYPE_ARRAY)
	{
		add_member(type, -1, "element",
				   type_from_json(json_object_get(json, "element"), depth, origin));
		type->precision = (int) member_integer_or(json, "length", 0, origin);
	}
	else if (type->kind == TYPE_MAP)
	{
		add_member(
			type, -1, "key",
			type_from_json(json_object_get(json, is_multiset ? "element" : "key"), depth, origin));
		add_member(type, -1, "value",
				   is_multiset ? type_parse("INT NOT NULL")
							   : type_from_json(json_object_get(json, "value"), depth, origin));
	}
	else if (type->kind == TYPE_VARIANT)
	{
		add_member(type, -1, "value", type_parse("BYTES NOT NULL"));
		add_member(type, -1, "metadata", type_parse("BYTES NOT NULL"));
	}
}

static DataType
type_from_json(const json_t *json, int depth, const Origin *origin)
{
	DataType type = type_parse(json_is_string(json) ? json_string_value(json)
													: member_string(json, "type", origin));

	limit_count(depth, MAX_TYPE_DEPTH, "a type", "levels", origin);
	if (type_is_nested(&type))
		add_members(&type, json, depth + 1, origin);
	return type;
}

static int
count_members(const DataType *type)
{
	int count = type->members.count;

	array_each(member, type->members)
		count += count_members(member.type);
	return count;
}

DataType
schema_parse_type(const json_t *json, const Origin *origin)
{
	DataType type = type_from_json(json, 0, origin);

	limit_count(count_members(&type), MAX_COLUMN_FIELDS, "a column", "fields", origin);
	return type;
}

static void
add_field(TableSchema *schema, const json_t *json)
{
	const Origin *origin = schema->origin;
	Field *field = palloc(sizeof(Field));
	int64 id = member_integer(json, "id", origin);
	Bytes fallback = member_bytes_or_null(json, "defaultValue", origin);

	/* The upper half of the ids is for system columns. */
	if (id < 0 || id >= PG_INT32_MAX / 2 || schema_field_by_id(schema, (int) id) != NULL)
		fail_damaged(origin, "the field id " INT64_FORMAT " is repeated or out of range", id);
	*field = (Field){.id = (int) id,
					 .name = member_string(json, "name", origin),
					 .type = schema_parse_type(json_object_get(json, "type"), origin),
					 .position = schema->fields.count,
					 .comment = member_remark_or_null(json, "description", origin),
					 .default_value = (const char *) fallback.data,
					 .default_size = fallback.size};
	array_push(schema->fields, field);
	map_put(schema->fields_by_id, bytes_of(&field->id, sizeof(field->id)), field);
}

static FieldArray
named_fields(const TableSchema *schema, const char *key)
{
	const json_t *names = member_of_type(schema->document, key, JSON_ARRAY, schema->origin);
	FieldArray fields = {0};

	for (size_t i = 0; i < json_array_size(names); i++)
	{
		const char *name = json_string_value(json_array_get(names, i));
		const Field *field = name != NULL ? schema_field_by_name(schema, name) : NULL;

		CHECK_FOR_INTERRUPTS();
		if (field == NULL)
			fail_damaged(schema->origin, "\"%s\" names a column that the table does not have", key);
		if (!type_is_scalar(&field->type) || field->type.kind == TYPE_BLOB)
			fail_unsupported_file(schema->origin, "a key column of type %s", field->type.name);
		array_push(fields, field);
	}
	return fields;
}

static MergeEngine
merge_engine(OptionMap options)
{
	static const char *const names[] = {[ENGINE_DEDUPLICATE] = "deduplicate",
										[ENGINE_PARTIAL_UPDATE] = "partial-update",
										[ENGINE_AGGREGATION] = "aggregation",
										[ENGINE_FIRST_ROW] = "first-row"};
	const char *name = option_slot_string(option_map_slot(options, OPTION_MERGE_ENGINE));
	MergeEngine engine = ENGINE_DEDUPLICATE;

	while (engine < ENGINE_UNKNOWN && pg_strcasecmp(name, names[engine]) != 0)
		engine++;
	return engine;
}

static void
read_common_options(TableSchema *schema)
{
	OptionMap options = {schema->options, schema->origin};

	/* Up to Paimon 0.7 the default was one bucket (Java's SchemaSerializer). */
	int64 buckets =
		schema->format_version == 1 && !option_slot_is_set(option_map_slot(options, OPTION_BUCKET))
			? 1
			: option_slot_integer(option_map_slot(options, OPTION_BUCKET));

	if (buckets == 0 || buckets < POSTPONED_BUCKET || buckets > PG_INT32_MAX)
		fail_damaged(schema->origin, "option \"bucket\" is " INT64_FORMAT, buckets);
	schema->bucket_count = (int) buckets;
	if (buckets > 0)
		schema->bucket_mode = BUCKETS_FIXED;
	else if (buckets == POSTPONED_BUCKET)
		schema->bucket_mode = BUCKETS_POSTPONED;
	else
		schema->bucket_mode = schema_has_primary_key(schema) ? BUCKETS_DYNAMIC : BUCKETS_UNAWARE;

	schema->engine = schema_has_primary_key(schema) ? merge_engine(options) : ENGINE_DEDUPLICATE;
	schema->deletion_vectors =
		option_slot_boolean(option_map_slot(options, OPTION_DELETION_VECTORS_ENABLED));
	schema->row_tracking =
		option_slot_boolean(option_map_slot(options, OPTION_ROW_TRACKING_ENABLED));
	schema->data_evolution =
		option_slot_boolean(option_map_slot(options, OPTION_DATA_EVOLUTION_ENABLED));
}

TableSchema *
schema_from_json(const json_t *document, const Origin *origin)
{
	TableSchema *schema = palloc0(sizeof(TableSchema));
	int64 version = member_integer_or(document, "version", 1, origin);
	const json_t *fields;

	if (version > NEWEST_SCHEMA_VERSION)
		fail_unsupported_file(origin, "version " INT64_FORMAT " of the schema format", version);
	schema->origin = origin;
	schema->document = document;
	schema->format_version = version;
	schema->id = member_integer(document, "id", origin);
	schema->options = member_of_type(document, "options", JSON_OBJECT, origin);
	schema->fields_by_id = map_create();
	fields = member_of_type(document, "fields", JSON_ARRAY, origin);
	limit_schema(json_array_size(fields), 0, origin);
	for (size_t i = 0; i < json_array_size(fields); i++)
		add_field(schema, json_array_get(fields, i));

	schema->partition_keys = named_fields(schema, "partitionKeys");
	schema->primary_keys = named_fields(schema, "primaryKeys");
	array_each(key, schema->primary_keys)
		if (fields_find(schema->partition_keys, key->id) < 0)
			array_push(schema->sort_keys, key);
	if (schema_has_primary_key(schema) && schema->sort_keys.count == 0)
		fail_damaged(origin, "its primary key has only partition columns");
	read_common_options(schema);
	return schema;
}

const Field *
schema_field_by_id(const TableSchema *schema, int id)
{
	return map_get(schema->fields_by_id, bytes_of(&id, sizeof(id)));
}

const Field *
schema_field_by_name(const TableSchema *schema, const char *name)
{
	array_each(field, schema->fields)
		if (strcmp(field->name, name) == 0)
			return field;
	return NULL;
}

int
fields_find(FieldArray fields, int id)
{
	for (int i = 0; i < fields.count; i++)
		if (fields.items[i]->id == id)
			return i;
	return -1;
}

int
fields_include(FieldArray *fields, const Field *field)
{
	int place = fields_find(*fields, field->id);

	if (place >= 0)
		return place;
	array_push(*fields, field);
	return fields->count - 1;
}

FieldArray
fields_copy(FieldArray fields)
{
	FieldArray copy = {0};

	array_push_all(copy, fields);
	return copy;
}

bool
fields_have_same_ids(FieldArray a, FieldArray b)
{
	for (int i = 0; i < Min(a.count, b.count); i++)
		if (a.items[i]->id != b.items[i]->id)
			return false;
	return a.count == b.count;
}

bool
fields_have_same_types(FieldArray a, FieldArray b)
{
	for (int i = 0; i < Min(a.count, b.count); i++)
		if (strcmp(a.items[i]->type.name, b.items[i]->type.name) != 0)
			return false;
	return a.count == b.count;
}

const char *
fields_describe(FieldArray fields)
{
	StringInfo text = makeStringInfo();

	array_each(field, fields)
		appendStringInfo(text, "%s%s", text->len > 0 ? ", " : "", field->name);
	return text->data;
}
