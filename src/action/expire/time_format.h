/*
 * Parses times as Java's DateTimeFormatter does for Paimon's PartitionTimeExtractor. If we accepted
 * a text that Java rejects, we would drop a partition that Java keeps. So each rule here is Java's,
 * however odd.
 */
#ifndef PAIMON_ACTION_EXPIRE_TIME_FORMAT_H
#define PAIMON_ACTION_EXPIRE_TIME_FORMAT_H

#include "base/array.h"

typedef enum TimeField
{
	TIME_YEAR,
	TIME_YEAR_OF_ERA,
	TIME_MONTH,
	TIME_DAY,
	TIME_DAY_OF_YEAR,
	TIME_HOUR,
	TIME_CLOCK_HOUR,
	TIME_HALF_OF_DAY,
	TIME_MINUTE,
	TIME_SECOND,
	TIME_NANO,
	TIME_OFFSET,
	TIME_FIELD_COUNT
} TimeField;

typedef enum FormatStepKind
{
	STEP_LITERAL,
	STEP_NUMBER,
	STEP_FRACTION,
	STEP_NAME,
	STEP_OFFSET,
	STEP_OPTIONAL
} FormatStepKind;

typedef enum SignRule
{
	SIGN_NEVER,
	SIGN_MINUS_ONLY,
	SIGN_IF_LONGER /* a minus, or a plus exactly when there are more than the fewest digits */
} SignRule;

typedef struct FormatStep
{
	FormatStepKind kind;
	TimeField field;
	char literal;
	int min_width; /* for an offset, the number of letters */
	int max_width;
	SignRule sign;
	int reserved_width; /* digits left for the fixed-width numbers that follow at once */
	int64 base;			/* added to the number */
	const char *const *names;
	int end; /* of an optional section: the first step after it */
} FormatStep;

typedef struct TimeFormat
{
	ArrayOf(FormatStep) steps;
	bool lenient; /* fields out of range roll over */
} TimeFormat;

typedef struct FormatProblem
{
	int sqlstate;
	const char *cause;
} FormatProblem;

/*
 * A NULL pattern gives Paimon's default format. Returns NULL, and says why, for a pattern that we
 * cannot follow.
 */
extern const TimeFormat *time_format_compile(const char *pattern, FormatProblem *problem);

/* The result is a wall clock reading, in nanoseconds. */
extern bool time_format_parse(const TimeFormat *format, Bytes text, int128 *nanos);

#endif
