#include "base/array.h"

void *
array_grow(void *items, int *capacity, size_t item_size)
{
	int wanted = *capacity == 0 ? 1 : *capacity * 2;
	size_t size = (size_t) wanted * item_size;
	void *grown;

	if (!AllocSizeIsValid(size * 2))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("cannot hold a list of more than %d items", *capacity));
	grown = items == NULL ? palloc(size) : repalloc(items, size);
	*capacity = wanted;
	return grown;
}

int
string_array_find(StringArray strings, const char *wanted)
{
	for (int i = 0; i < strings.count; i++)
		if (strcmp(strings.items[i], wanted) == 0)
			return i;
	return -1;
}

StringArray
string_split(const char *list, char separator)
{
	StringArray parts = {0};

	if (list == NULL || *string_trim(list) == '\0')
		return parts;
	for (;;)
	{
		const char *end = strchr(list, separator);

		array_push(parts, string_trim(end != NULL ? pnstrdup(list, end - list) : list));
		if (end == NULL)
			return parts;
		list = end + 1;
	}
}

static int
compare_strings(const void *a, const void *b, void *unused)
{
	return strcmp(*(const char *const *) a, *(const char *const *) b);
}

void
string_array_sort(StringArray strings)
{
	array_sort(strings, compare_strings, NULL);
}
