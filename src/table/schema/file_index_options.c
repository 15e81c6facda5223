#include "table/schema/file_index_options.h"

#include "table/schema/options.h"

#define DEFAULT_ITEMS "1000000"
#define DEFAULT_FALSE_POSITIVES "0.1"
#define DEFAULT_VERSION "2"
#define DEFAULT_BLOCK_SIZE "16kb"

/* The container stores a name's length in 16 bits, and its spelling can be half as long again. */
#define MAX_NAME_LENGTH 32767

static const TableOptionId list_options[FILE_INDEX_KIND_COUNT] = {
	[INDEX_BITMAP] = OPTION_FILE_INDEX_BITMAP_COLUMNS,
	[INDEX_BLOOM_FILTER] = OPTION_FILE_INDEX_BLOOM_FILTER_COLUMNS};

static const TableOptionId setting_options[FILE_INDEX_KIND_COUNT] = {
	[INDEX_BITMAP] = OPTION_FILE_INDEX_BITMAP_ANY,
	[INDEX_BLOOM_FILTER] = OPTION_FILE_INDEX_BLOOM_FILTER_ANY};

typedef struct Setting
{
	const char *key;
	const char *value;
} Setting;

bool
asks_for_file_indexes(const TableSchema *schema)
{
	return option_is_set(schema, list_options[INDEX_BITMAP]) ||
		   option_is_set(schema, list_options[INDEX_BLOOM_FILTER]);
}

bool
asks_for_file_index(const TableSchema *schema, FileIndexKind kind, const Field *field)
{
	return option_names_field(schema, list_options[kind], field);
}

/* Always false, for the caller to return. */
static bool
note_fault(WantedIndexes *wanted, const char *key, const char *cause)
{
	array_push(wanted->faults, (IndexOptionFault){key, cause});
	return false;
}

/* The column's name in "column[key]", or else the name itself. */
static const char *
column_of(const char *name)
{
	return string_ends_with(name, "]") ? pnstrdup(name, strcspn(name, "[")) : name;
}

/* Java overlooks the settings of a name that has a dot. */
static Setting
find_setting(const TableSchema *schema, const WantedIndex *index, const char *setting,
			 const char *default_value)
{
	const char *names[] = {index->name, index->field->name};
	const char *key = NULL;

	for (size_t i = 0; i < lengthof(names); i++)
	{
		key =
			psprintf("file-index.%s.%s.%s", file_index_kind_names[index->kind], names[i], setting);
		if (strchr(names[i], '.') == NULL && stored_option(schema, key) != NULL)
			return (Setting){key, stored_option(schema, key)};
	}
	return (Setting){key, default_value};
}

static bool
choose_shape(const TableSchema *schema, WantedIndex *index, WantedIndexes *wanted)
{
	Setting items = find_setting(schema, index, "items", DEFAULT_ITEMS);
	Setting fpp = find_setting(schema, index, "fpp", DEFAULT_FALSE_POSITIVES);
	char *end;
	double share = strtod(string_trim(fpp.value), &end);
	int64 count;

	if (*end != '\0' || !(share > 0 && share <= 1))
		return note_fault(wanted, fpp.key, "must be a number above 0, and at most 1");
	if (!parse_integer(items.value, &count) || !bloom_filter_shape(count, share, &index->shape))
		return note_fault(wanted, items.key,
						  "must be a positive integer for which the filter is under 256 MB");
	return true;
}

static bool
choose_layout(const TableSchema *schema, WantedIndex *index, WantedIndexes *wanted)
{
	Setting version = find_setting(schema, index, "version", DEFAULT_VERSION);
	Setting block_size = find_setting(schema, index, "index-block-size", DEFAULT_BLOCK_SIZE);
	int64 number;

	if (!parse_integer(version.value, &number) || number < 1 || number > 2)
		return note_fault(wanted, version.key, "must be 1 or 2");
	index->layout.version = (int) number;
	if (!parse_size(block_size.value, &index->layout.block_size))
		return note_fault(wanted, block_size.key, "must be a size, such as \"16 kb\"");
	return true;
}

/* Java's SchemaValidation. */
static bool
find_column(const TableSchema *schema, WantedIndex *index, WantedIndexes *wanted)
{
	const char *key = option_key(schema, list_options[index->kind]);
	const char *column = column_of(index->name);
	const char *rest = index->name + strlen(column);

	index->field = schema_field_by_name(schema, column);
	if (index->field == NULL || strlen(index->name) > MAX_NAME_LENGTH)
		return note_fault(wanted, key, psprintf("names the unknown column \"%s\"", column));
	index->type = &index->field->type;
	if (*rest != '\0')
	{
		if (!string_starts_with(index->type->name, "MAP") ||
			!type_is_string(index->type->members.items[0].type))
			return note_fault(
				wanted, key,
				psprintf("names a key of column \"%s\", which is not a MAP with strings for keys",
						 column));
		index->map_key = pnstrdup(rest + 1, strlen(rest) - 2);
		index->type = index->type->members.items[1].type;
	}
	if (!file_index_takes(index->kind, index->type))
		return note_fault(wanted, key,
						  psprintf("names \"%s\", whose type %s cannot have such an index",
								   index->name, index->type->name));
	return true;
}

static void
check_settings_have_columns(const TableSchema *schema, FileIndexKind kind, StringArray names,
							WantedIndexes *wanted)
{
	StringArray keys = option_keys_of(schema, setting_options[kind]);

	array_each(key, keys)
	{
		StringArray words = string_split(key, '.');
		bool is_listed = words.count != 4;

		array_each(name, names)
			is_listed = is_listed || strcmp(words.items[2], name) == 0 ||
						strcmp(words.items[2], column_of(name)) == 0;
		if (!is_listed)
			note_fault(wanted, key,
					   psprintf("is for a column that \"%s\" does not name",
								option_key(schema, list_options[kind])));
	}
}

static int
by_name_then_kind(const void *a, const void *b, void *unused)
{
	const WantedIndex *left = a;
	const WantedIndex *right = b;
	int order = strcmp(left->name, right->name);

	return order != 0 ? order : THREE_WAY(left->kind, right->kind);
}

WantedIndexes
wanted_file_indexes(const TableSchema *schema)
{
	WantedIndexes wanted = {0};

	for (FileIndexKind kind = 0; kind < FILE_INDEX_KIND_COUNT; kind++)
	{
		const char *key = option_key(schema, list_options[kind]);
		StringArray names = string_split(option_string(schema, list_options[kind]), ',');

		if (names.count == 0 && stored_option(schema, key) != NULL)
			note_fault(&wanted, key, "must name a column");
		for (int i = 0; i < names.count; i++)
		{
			WantedIndex index = {kind, names.items[i]};

			/* Java drops an empty name at the end, and takes a repeated one once. */
			if ((i > 0 && i == names.count - 1 && *index.name == '\0') ||
				string_array_find(names, index.name) < i)
				continue;
			if (find_column(schema, &index, &wanted) &&
				(kind == INDEX_BITMAP ? choose_layout(schema, &index, &wanted)
									  : choose_shape(schema, &index, &wanted)))
				array_push(wanted.indexes, index);
		}
		check_settings_have_columns(schema, kind, names, &wanted);
	}
	if (wanted.indexes.count > 1)
		array_sort(wanted.indexes, by_name_then_kind, NULL);
	return wanted;
}
