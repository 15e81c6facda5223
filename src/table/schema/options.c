#include "table/schema/options.h"

#include "table/options/option_map.h"

static OptionMap
map_of(const TableSchema *schema)
{
	return (OptionMap){schema->options, schema->origin};
}

static OptionSlot
slot_of(const TableSchema *schema, TableOptionId id)
{
	return option_map_slot(map_of(schema), id);
}

const char *
stored_option(const TableSchema *schema, const char *key)
{
	return option_map_get(map_of(schema), key);
}

StringArray
option_keys(const TableSchema *schema)
{
	return option_map_keys(map_of(schema));
}

StringArray
option_keys_of(const TableSchema *schema, TableOptionId id)
{
	StringArray all = option_keys(schema);
	StringArray keys = {0};

	array_each(key, all)
		if (option_has_key(&table_options[id], key))
			array_push(keys, key);
	return keys;
}

void
fail_bad_option(const TableSchema *schema, const char *key, const char *expected)
{
	option_map_fail(map_of(schema), key, expected);
}

const char *
option_key(const TableSchema *schema, TableOptionId id)
{
	return slot_of(schema, id).key;
}

bool
option_is_set(const TableSchema *schema, TableOptionId id)
{
	return option_slot_is_set(slot_of(schema, id));
}

const char *
option_string(const TableSchema *schema, TableOptionId id)
{
	return option_slot_string(slot_of(schema, id));
}

const char *
option_verbatim(const TableSchema *schema, TableOptionId id)
{
	return option_slot_verbatim(slot_of(schema, id));
}

bool
option_boolean(const TableSchema *schema, TableOptionId id)
{
	return option_slot_boolean(slot_of(schema, id));
}

int64
option_integer(const TableSchema *schema, TableOptionId id)
{
	return option_slot_integer(slot_of(schema, id));
}

int64
option_size(const TableSchema *schema, TableOptionId id)
{
	return option_slot_size(slot_of(schema, id));
}

int128
option_nanos(const TableSchema *schema, TableOptionId id)
{
	return option_slot_nanos(slot_of(schema, id));
}

bool
option_is(const TableSchema *schema, TableOptionId id, const char *value)
{
	return option_slot_is(slot_of(schema, id), value);
}

bool
option_differs(const TableSchema *a, const TableSchema *b, TableOptionId id)
{
	return option_slots_differ(slot_of(a, id), slot_of(b, id));
}

StringArray
differing_option_keys(const TableSchema *a, const TableSchema *b)
{
	return option_maps_differing_keys(map_of(a), map_of(b));
}

const char *
field_option_key(const Field *field, TableOptionId id)
{
	static const char prefix[] = "fields.*";

	Assert(string_starts_with(table_options[id].key, prefix));
	return psprintf("fields.%s%s", field->name, table_options[id].key + strlen(prefix));
}

const char *
columns_in_key(TableOptionId id, const char *key)
{
	const char *pattern = table_options[id].key;

	Assert(strchr(pattern, '*') != NULL && option_has_key(&table_options[id], key));
	return pnstrdup(key + strcspn(pattern, "*"), strlen(key) + 1 - strlen(pattern));
}

static OptionSlot
field_slot_of(const TableSchema *schema, const Field *field, TableOptionId id)
{
	return (OptionSlot){map_of(schema), &table_options[id], field_option_key(field, id)};
}

const char *
field_option_string(const TableSchema *schema, const Field *field, TableOptionId id)
{
	return option_slot_string(field_slot_of(schema, field, id));
}

const char *
field_option_verbatim(const TableSchema *schema, const Field *field, TableOptionId id)
{
	return option_slot_verbatim(field_slot_of(schema, field, id));
}

bool
field_option_boolean(const TableSchema *schema, const Field *field, TableOptionId id)
{
	return option_slot_boolean(field_slot_of(schema, field, id));
}

int64
field_option_integer(const TableSchema *schema, const Field *field, TableOptionId id)
{
	return option_slot_integer(field_slot_of(schema, field, id));
}

FieldArray
listed_fields(const TableSchema *schema, const char *key, const char *list)
{
	StringArray names = string_split(list, ',');
	FieldArray fields = {0};

	array_each(name, names)
	{
		const Field *field = schema_field_by_name(schema, name);

		if (field == NULL)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("option \"%s\" of Paimon table \"%s\" names the unknown column \"%s\"",
						   key, schema->origin->table, name),
					errhint("The columns are: %s.", fields_describe(schema->fields)));
		array_push(fields, field);
	}
	return fields;
}

bool
list_names_field(const char *list, const Field *field)
{
	return string_array_find(string_split(list, ','), field->name) >= 0;
}

FieldArray
option_fields(const TableSchema *schema, TableOptionId id)
{
	return listed_fields(schema, option_key(schema, id), option_string(schema, id));
}

bool
option_names_field(const TableSchema *schema, TableOptionId id, const Field *field)
{
	return list_names_field(option_string(schema, id), field);
}
