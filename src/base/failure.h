/* The errors that many layers raise, so that each is worded once. */
#ifndef PAIMON_BASE_FAILURE_H
#define PAIMON_BASE_FAILURE_H

#include "base/base.h"

/* Where bytes came from, for error messages. */
typedef struct Origin
{
	const char *table; /* database.table */
	const char *path;
	const char *column; /* in place of the path, for a value that has left its file */
	bool is_input;		/* that value comes from a statement, and is not stored yet */
} Origin;

extern const Origin *origin_create(const char *table, const char *path);

/* A DEBUG1 message, for a superuser only: a path spells out its partition, which may be hidden. */
extern void origin_trace(const Origin *origin, const char *action);

/* XX001, or 22P03 for input. The format gives the cause. */
extern void fail_damaged(const Origin *origin, const char *format, ...) pg_attribute_printf(2, 3)
	pg_attribute_noreturn();

/* 0A000. The format names a feature that the file uses. */
extern void fail_unsupported_file(const Origin *origin, const char *format, ...)
	pg_attribute_printf(2, 3) pg_attribute_noreturn();

/* Raises refusal_of_feature(). The format names the feature. */
extern void fail_unsupported(const char *action, const char *table, const char *format, ...)
	pg_attribute_printf(3, 4) pg_attribute_noreturn();

#endif
