/*
 * Reads options out of a map of strings, as Java's Options does: under their old names too, and
 * with their defaults. A blank value counts as absent.
 *
 * A value is checked when it is read, not when the map is made. Java does the same, so a table can
 * work for years with a bad value in an option that none of its jobs needs.
 */
#ifndef PAIMON_TABLE_OPTIONS_OPTION_MAP_H
#define PAIMON_TABLE_OPTIONS_OPTION_MAP_H

#include "base/array.h"
#include "base/json.h"
#include "table/options/option_values.h"

typedef struct OptionMap
{
	const json_t *values; /* an object of strings */
	const Origin *origin;
} OptionMap;

/* One option of a map, and the key to look under. */
typedef struct OptionSlot
{
	OptionMap map;
	const TableOption *option;
	const char *key;
} OptionSlot;

/* The text under exactly this key, or NULL. The key need not be an option of Paimon's. */
extern const char *option_map_get(OptionMap map, const char *key);
extern StringArray option_map_keys(OptionMap map);

/* Its key is the old name that the map uses, or else today's. Not for a key with a "*". */
extern OptionSlot option_map_slot(OptionMap map, TableOptionId id);

extern bool option_slot_is_set(OptionSlot slot);

/* Without a value or a default, these give NULL, false or 0. */
extern const char *option_slot_string(OptionSlot slot);
extern bool option_slot_boolean(OptionSlot slot);
extern int64 option_slot_integer(OptionSlot slot);
extern int64 option_slot_size(OptionSlot slot);
extern int128 option_slot_nanos(OptionSlot slot);

/* Not trimmed. Here a blank value does not give way to the default. */
extern const char *option_slot_verbatim(OptionSlot slot);

/* Does it have this value, in any letter case? */
extern bool option_slot_is(OptionSlot slot, const char *value);

/* Goes by meaning: "TRUE" is "true", and an absent value is the default. */
extern bool option_slots_differ(OptionSlot a, OptionSlot b);

/* The keys of Paimon's options that differ in that sense. */
extern StringArray option_maps_differing_keys(OptionMap a, OptionMap b);

/* 22023. "expected" completes the hint "It must be ...". */
extern void option_map_fail(OptionMap map, const char *key, const char *expected)
	pg_attribute_noreturn();

#endif
