#include "storage/location.h"

#include "storage/stores.h"

/* NULL if no store has the location's scheme, or it has none. */
static const StorageMethods *
methods_of_scheme(const char *location)
{
	size_t size = strcspn(location, ":");

	for (int number = 0; number < store_count && location[size] == ':'; number++)
		for (const char *const *scheme = store_methods[number]->schemes; *scheme != NULL; scheme++)
			if (strlen(*scheme) == size && pg_strncasecmp(location, *scheme, size) == 0)
				return store_methods[number];
	return NULL;
}

static char *
parse_location(const char *location, LocationFault *fault)
{
	const StorageMethods *methods = methods_of_scheme(location);
	char *path;

	if (methods != NULL)
		return methods->parse_location(strchr(location, ':') + 1, fault);
	if (location[0] != '/')
		return NULL;
	path = pstrdup(location);
	canonicalize_path(path);
	return path;
}

char *
location_path(const char *location)
{
	return parse_location(location, &(LocationFault){0});
}

LocationFault
location_fault(const char *location)
{
	LocationFault fault = {0};
	StringInfo forms;

	if (strstr(location, "://") != NULL)
	{
		parse_location(location, &fault);
		if (fault.expected != NULL || methods_of_scheme(location) == NULL)
			return fault;
	}
	forms = makeStringInfo();
	for (int number = 0; number < store_count - 1; number++)
		appendStringInfo(forms, "%s, ", store_methods[number]->location_forms);
	appendStringInfo(forms, "or %s", store_methods[store_count - 1]->location_forms);
	return (LocationFault){forms->data};
}

StringArray
location_schemes(void)
{
	StringArray schemes = {0};

	for (int number = 0; number < store_count; number++)
		for (const char *const *scheme = store_methods[number]->schemes; *scheme != NULL; scheme++)
			array_push(schemes, *scheme);
	return schemes;
}

const StoreTraits *
store_traits(const char *path)
{
	return &store_methods[store_number(path)]->traits;
}
