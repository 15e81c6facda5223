#include "format/stored_names.h"

#include "base/map.h"

static Bytes
folded(const char *name)
{
	char *copy = pstrdup(name);

	for (char *at = copy; *at != '\0'; at++)
		*at = (char) pg_ascii_tolower((unsigned char) *at);
	return bytes_of_string(copy);
}

/* Hive before 2.0 numbered the columns of its ORC files. */
static bool
is_numbered(StringArray stored, Map *expected)
{
	for (int i = 0; i < stored.count; i++)
		if (strcmp(stored.items[i], psprintf("_col%d", i)) != 0 ||
			map_get(expected, bytes_of_string(stored.items[i])) != NULL)
			return false;
	return true;
}

static int
count_spellings(StringArray names, const char *name)
{
	int count = 0;

	array_each(other, names)
		count += pg_strcasecmp(other, name) == 0;
	return count;
}

static int
find_otherwise(StringArray stored, StringArray expected, const char *wanted, const Origin *origin)
{
	Map *expected_names = map_create();
	const char *stranger = NULL;

	array_each(name, expected)
		map_put(expected_names, folded(name), name);
	if (is_numbered(stored, expected_names))
	{
		int place = string_array_find(expected, wanted);

		return place < stored.count ? place : -1;
	}
	for (int i = 0; i < stored.count; i++)
	{
		const char *name = stored.items[i];

		if (map_get(expected_names, folded(name)) == NULL)
			stranger = name;
		else if (pg_strcasecmp(name, wanted) == 0 && string_array_find(expected, name) < 0)
		{
			if (count_spellings(stored, wanted) > 1 || count_spellings(expected, wanted) > 1)
				fail_unsupported_file(origin, "more than one spelling of column \"%s\"", wanted);
			return i;
		}
	}
	if (stranger != NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("file \"%s\" of Paimon table \"%s\" lacks column \"%s\"", origin->path,
					   origin->table, wanted),
				errdetail("It has \"%s\", which its schema does not, so the values may be there.",
						  bytes_are_text(bytes_of_string(stranger)) ? stranger : "?"));
	return -1;
}

int
stored_name_find(StringArray stored, StringArray expected, const char *wanted, const Origin *origin)
{
	int place = string_array_find(stored, wanted);

	CHECK_FOR_INTERRUPTS();
	if (place < 0)
	{
		MemoryContext scratch = context_create("Paimon stored names");
		MemoryContext caller = MemoryContextSwitchTo(scratch);

		place = find_otherwise(stored, expected, wanted, origin);
		MemoryContextSwitchTo(caller);
		MemoryContextDelete(scratch);
	}
	return place;
}

int
stored_member_find(StringArray stored, const DataType *row, const TypeMember *wanted,
				   const Origin *origin)
{
	StringArray expected = {0};
	int place;

	array_each(member, row->members)
		array_push(expected, member.name);
	place = stored_name_find(stored, expected, wanted->name, origin);
	pfree(expected.items);
	if (place < 0 && !wanted->type->nullable)
		fail_damaged(origin, "it lacks the field \"%s\" of a %s", wanted->name, row->name);
	return place;
}
