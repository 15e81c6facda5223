#include "base/fdw_options.h"

#include "commands/defrem.h"
#include "utils/builtins.h"

const char *
fdw_option(List *options, const char *name)
{
	ListCell *cell;

	foreach(cell, options)
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) == 0)
			return defGetString(lfirst(cell));
	return NULL;
}

const char *
fdw_option_trimmed(List *options, const char *name)
{
	const char *value = fdw_option(options, name);

	return value != NULL ? string_trim(value) : NULL;
}

void
fail_option_value(const char *name, const char *value, const char *expected)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value \"%s\" for option \"%s\"", value, name),
			errhint("It must be %s.", expected));
}

void
fail_option_because(const char *name, const char *value, const char *cause, const char *expected)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value \"%s\" for option \"%s\": %s", value, name, cause),
			errhint("It must be %s.", expected));
}

void
fail_hidden_value(const char *name, const char *expected)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value for option \"%s\"", name), errhint("It must be %s.", expected));
}

bool
fdw_option_boolean(List *options, const char *name, bool fallback)
{
	const char *value = fdw_option(options, name);

	if (value != NULL && !parse_bool(string_trim(value), &fallback))
		fail_option_value(name, value, "true or false");
	return fallback;
}

int64
fdw_option_integer(List *options, const char *name, int64 fallback)
{
	const char *value = fdw_option(options, name);

	if (value != NULL && (!parse_integer(string_trim(value), &fallback) || fallback < 0))
		fail_option_value(name, value, "a whole number");
	return fallback;
}

bool
is_made_of(const char *text, int (*allowed)(int), char also)
{
	for (const char *next = text; *next != '\0'; next++)
		if (IS_HIGHBIT_SET(*next) || (!allowed(*next) && *next != also))
			return false;
	return text[0] != '\0';
}

void
check_secret_option(List *options, const char *name)
{
	if (!is_made_of(fdw_option_trimmed(options, name), isgraph, ' '))
		fail_hidden_value(name, "one line of ASCII text");
}
