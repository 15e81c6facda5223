#include "table/options/option_map.h"

const char *
option_map_get(OptionMap map, const char *key)
{
	Bytes value = member_bytes_or_null(map.values, key, map.origin);

	if (value.data == NULL || memchr(value.data, '\0', value.size) == NULL)
		return (const char *) value.data;

	/* A NUL does no harm in an option that means nothing to Paimon. In another it is an error. */
	return table_option_find(key) == NULL ? member_remark_or_null(map.values, key, map.origin)
										  : member_string(map.values, key, map.origin);
}

StringArray
option_map_keys(OptionMap map)
{
	json_t *values = unconstify(json_t *, map.values);
	StringArray keys = {0};

	for (void *at = json_object_iter(values); at != NULL; at = json_object_iter_next(values, at))
		array_push(keys, json_object_iter_key(at));
	return keys;
}

void
option_map_fail(OptionMap map, const char *key, const char *expected)
{
	const char *value = option_map_get(map, key);

	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("option \"%s\" of Paimon table \"%s\" has the invalid value \"%s\"", key,
				   map.origin->table, value != NULL ? string_trim(value) : ""),
			errhint("It must be %s.", expected));
}

OptionSlot
option_map_slot(OptionMap map, TableOptionId id)
{
	const TableOption *option = &table_options[id];

	Assert(strchr(option->key, '*') == NULL);
	for (int i = 0; i < MAX_OLD_KEYS && option->old_keys[i] != NULL; i++)
		if (option_map_get(map, option->key) == NULL &&
			option_map_get(map, option->old_keys[i]) != NULL)
			return (OptionSlot){map, option, option->old_keys[i]};
	return (OptionSlot){map, option, option->key};
}

static const char *
trimmed_or(const char *value, const char *fallback)
{
	if (value != NULL)
		value = string_trim(value);
	return value != NULL && *value != '\0' ? value : fallback;
}

bool
option_slot_is_set(OptionSlot slot)
{
	return trimmed_or(option_map_get(slot.map, slot.key), NULL) != NULL;
}

const char *
option_slot_string(OptionSlot slot)
{
	return trimmed_or(option_map_get(slot.map, slot.key), slot.option->default_value);
}

const char *
option_slot_verbatim(OptionSlot slot)
{
	const char *value = option_map_get(slot.map, slot.key);

	return value != NULL ? value : slot.option->default_value;
}

/* As option_slot_string(), but fails on a value that does not have the option's type. */
static const char *
checked_value(OptionSlot slot)
{
	const char *value = trimmed_or(option_map_get(slot.map, slot.key), NULL);
	const char *expected = value != NULL ? option_expectation(slot.option, value) : NULL;

	if (expected != NULL)
		option_map_fail(slot.map, slot.key, expected);
	return value != NULL ? value : slot.option->default_value;
}

bool
option_slot_is(OptionSlot slot, const char *value)
{
	const char *own = checked_value(slot);

	Assert(slot.option->choices == NULL || value_is_among(value, slot.option->choices));
	return own != NULL && pg_strcasecmp(own, value) == 0;
}

bool
option_slot_boolean(OptionSlot slot)
{
	Assert(slot.option->type == VALUE_BOOLEAN);
	return option_slot_is(slot, "true");
}

int64
option_slot_integer(OptionSlot slot)
{
	const char *value = option_slot_string(slot);
	int64 number = 0;

	if (value != NULL && !parse_integer(value, &number))
		option_map_fail(slot.map, slot.key, "an integer");
	return number;
}

int64
option_slot_size(OptionSlot slot)
{
	const char *value = checked_value(slot);
	int64 size;

	Assert(slot.option->type == VALUE_SIZE);
	return value != NULL && parse_size(value, &size) ? size : 0;
}

int128
option_slot_nanos(OptionSlot slot)
{
	const char *value = checked_value(slot);
	int128 nanos;
	bool has_unit;

	Assert(slot.option->type == VALUE_DURATION);
	return value != NULL && parse_duration(value, &nanos, &has_unit) ? nanos : 0;
}

static bool
values_differ(const TableOption *option, const char *a, const char *b)
{
	int64 first, second;

	/* Spaces count in a folder's name or a delimiter. */
	if (option->type == VALUE_TEXT && option->default_value != NULL)
		return strcmp(a != NULL ? a : option->default_value,
					  b != NULL ? b : option->default_value) != 0;
	a = trimmed_or(a, trimmed_or(option->default_value, ""));
	b = trimmed_or(b, trimmed_or(option->default_value, ""));
	if (option->type == VALUE_TEXT || option->type == VALUE_TIGHT_LIST)
		return strcmp(a, b) != 0;
	return parse_integer(a, &first) && parse_integer(b, &second) ? first != second
																 : pg_strcasecmp(a, b) != 0;
}

bool
option_slots_differ(OptionSlot a, OptionSlot b)
{
	Assert(a.option == b.option);
	return values_differ(a.option, option_map_get(a.map, a.key), option_map_get(b.map, b.key));
}

static bool
differs_at(OptionMap a, OptionMap b, const char *key)
{
	const TableOption *option = table_option_find(key);
	TableOptionId id;

	CHECK_FOR_INTERRUPTS();
	if (option == NULL)
		return false;
	if (strchr(option->key, '*') != NULL)
		return values_differ(option, option_map_get(a, key), option_map_get(b, key));

	/* One map may have it under an old name. */
	id = (TableOptionId) (option - table_options);
	return option_slots_differ(option_map_slot(a, id), option_map_slot(b, id));
}

StringArray
option_maps_differing_keys(OptionMap a, OptionMap b)
{
	StringArray in_a = option_map_keys(a);
	StringArray in_b = option_map_keys(b);
	StringArray keys = {0};

	array_each(key, in_a)
		if (differs_at(a, b, key))
			array_push(keys, key);
	array_each(key, in_b)
		if (option_map_get(a, key) == NULL && differs_at(a, b, key))
			array_push(keys, key);
	return keys;
}
