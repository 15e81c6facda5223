#include "table/options/option_registry.h"

#include "base/array.h"

/* The sets of operations that the rows name. OP_DELETE is here the delete by key. */
#define CHANGING_ROWS (ONLY(OP_INSERT) | ONLY(OP_UPDATE) | ONLY(OP_DELETE))
#define REWRITING (ONLY(OP_RESCALE) | ONLY(OP_COMPACT) | ONLY(OP_MATERIALIZE))
#define WRITING (CHANGING_ROWS | REWRITING)
#define READING                                                                                    \
	(ONLY(OP_READ) | ONLY(OP_UPDATE) | ONLY(OP_DELETE) | ONLY(OP_DELETE_WHERE) | REWRITING)
#define MARKING_ROWS (ONLY(OP_DELETE_WHERE) | ONLY(OP_COMPACT))
#define MOVING_PARTITIONS                                                                          \
	(ONLY(OP_EXPIRE_PARTITIONS) | ONLY(OP_DROP_PARTITION) | ONLY(OP_TRUNCATE) |                    \
	 ONLY(OP_RESTORE_PARTITION))
#define COMMITTING (WRITING | ONLY(OP_DELETE_WHERE) | MOVING_PARTITIONS | ONLY(OP_COMMIT))
#define RECLAIMING (ONLY(OP_EXPIRE_SNAPSHOTS) | ONLY(OP_REMOVE_ORPHANS))
#define ON_FILES (READING | WRITING | ONLY(OP_RESTORE_PARTITION) | RECLAIMING)
#define CHANGING (COMMITTING | RECLAIMING | ONLY(OP_TAG))
#define USING (CHANGING | ONLY(OP_READ))

#define HONOURED(operations) .honoured_by = (operations)
#define REFUSED(operations) .rules_out = (operations)
#define IGNORED .honoured_by = 0

const TableOption table_options[TABLE_OPTION_COUNT] = {
#define OPTION(id, name, value_type, fallback, ...)                                                \
	[id] = {.key = (name), .type = (value_type), .default_value = (fallback), __VA_ARGS__},
#include "table/options/option_list.h"
#undef OPTION
};

static bool
matches(const char *key, const char *pattern)
{
	const char *star = strchr(pattern, '*');

	return star == NULL ? strcmp(key, pattern) == 0
						: strncmp(key, pattern, star - pattern) == 0 &&
							  string_ends_with(key + (star - pattern), star + 1);
}

bool
option_has_key(const TableOption *option, const char *key)
{
	for (int i = 0; i < MAX_OLD_KEYS && option->old_keys[i] != NULL; i++)
		if (strcmp(key, option->old_keys[i]) == 0)
			return true;
	return matches(key, option->key);
}

const TableOption *
table_option_find(const char *key)
{
	const TableOption *found = NULL;

	for (const TableOption *option = table_options; option < table_options + TABLE_OPTION_COUNT;
		 option++)
		if (option_has_key(option, key) && (found == NULL || strchr(option->key, '*') == NULL))
			found = option;
	return found;
}

bool
option_is_harmless(const TableOption *option, const char *value)
{
	value = value != NULL ? string_trim(value) : "";
	return *value == '\0' || value_is_among(value, option->default_value) ||
		   value_is_among(value, option->harmless);
}

bool
option_change_conflicts(const char *key)
{
	const TableOption *option = table_option_find(key);

	if (option == NULL)
		return false;

	/* An option that rules out every commit needs no conflict: the commit refuses it by name. */
	return option->if_altered != ALTER_FREELY || option->describes != 0 ||
		   ((option->rules_out & WRITING) != 0 && (option->rules_out & ONLY(OP_COMMIT)) == 0);
}

bool
key_is_among(const char *key, const char *patterns)
{
	StringArray list = string_split(patterns, ' ');

	array_each(pattern, list)
		if (matches(key, pattern))
			return true;
	return false;
}

bool
value_is_among(const char *value, const char *choices)
{
	StringArray list = string_split(choices, ' ');

	array_each(choice, list)
		if (pg_strcasecmp(value, choice) == 0)
			return true;
	return false;
}
