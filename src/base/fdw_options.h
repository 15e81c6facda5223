/*
 * The OPTIONS of servers, user mappings, foreign tables and columns, as lists of DefElem. They are
 * read here, below fdw/, so that a catalog can bring options of its own.
 */
#ifndef PAIMON_BASE_FDW_OPTIONS_H
#define PAIMON_BASE_FDW_OPTIONS_H

#include "base/array.h"

#include "nodes/pg_list.h"

typedef enum FdwObject
{
	ON_WRAPPER,
	ON_SERVER,
	ON_USER_MAPPING,
	ON_FOREIGN_TABLE,
	ON_COLUMN
} FdwObject;

/* An option that the validator accepts. An array of them ends with one that has no name. */
typedef struct FdwOption
{
	const char *name;
	FdwObject object;

	/* Fails if the value, which is present, is wrong. It does no I/O. NULL if any text will do. */
	void (*check)(List *options, const char *name);
} FdwOption;

/* NULL if it is absent. */
extern const char *fdw_option(List *options, const char *name);
extern const char *fdw_option_trimmed(List *options, const char *name);

extern bool fdw_option_boolean(List *options, const char *name, bool fallback);
extern int64 fdw_option_integer(List *options, const char *name, int64 fallback);

/* The check for a key or token, which must be fit for an HTTP header. */
extern void check_secret_option(List *options, const char *name);

/* Is it one or more ASCII characters, each of which passes the test or is the other one given? */
extern bool is_made_of(const char *text, int (*allowed)(int), char also);

/* The hint is "It must be <expected>." The last is for a value that may hold a secret. */
extern void fail_option_value(const char *name, const char *value, const char *expected);
extern void fail_option_because(const char *name, const char *value, const char *cause,
								const char *expected);
extern void fail_hidden_value(const char *name, const char *expected);

#endif
