/* Turns a DateTimeFormatter pattern into steps. */
#include "action/expire/time_format.h"

#define MAX_DIGITS 19
#define MAX_FRACTION_DIGITS 9

static const char *const month_names[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul",
										  "Aug", "Sep", "Oct", "Nov", "Dec", NULL};
static const char *const half_day_names[] = {"AM", "PM", NULL};

typedef struct Compiler
{
	TimeFormat *format;
	int leading_number; /* the step that leaves digits for the numbers after it; or -1 */
	IntegerArray open_sections;
	FormatProblem *problem;
} Compiler;

static void
add_step(Compiler *compiler, FormatStep step)
{
	array_push(compiler->format->steps, step);
	compiler->leading_number = -1;
}

/* In "yyyyMMdd", the year takes the digits that the fixed-width month and day do not need. */
static void
add_number(Compiler *compiler, FormatStep step)
{
	int leader = compiler->leading_number;
	bool is_fixed = step.min_width == step.max_width && step.sign == SIGN_NEVER;

	if (leader >= 0)
	{
		FormatStep *leading = &compiler->format->steps.items[leader];

		leading->reserved_width = is_fixed ? leading->reserved_width + step.max_width : 0;
	}
	add_step(compiler, step);
	compiler->leading_number = leader >= 0 && is_fixed ? leader : compiler->format->steps.count - 1;
}

static FormatStep
number_step(TimeField field, int min_width, int max_width, SignRule sign)
{
	return (FormatStep){.kind = STEP_NUMBER,
						.field = field,
						.min_width = min_width,
						.max_width = max_width,
						.sign = sign};
}

static void
add_literal(Compiler *compiler, char literal)
{
	add_step(compiler, (FormatStep){.kind = STEP_LITERAL, .literal = literal});
}

static void
open_section(Compiler *compiler)
{
	array_push(compiler->open_sections, compiler->format->steps.count);
	add_step(compiler, (FormatStep){.kind = STEP_OPTIONAL});
}

static void
close_section(Compiler *compiler)
{
	compiler->format->steps.items[array_last(compiler->open_sections)].end =
		compiler->format->steps.count;
	compiler->open_sections.count--;
	compiler->leading_number = -1;
}

static bool
reject(const Compiler *compiler, int sqlstate, const char *cause)
{
	*compiler->problem = (FormatProblem){sqlstate, cause};
	return false;
}

static bool
reject_count(const Compiler *compiler, char letter)
{
	return reject(compiler, ERRCODE_INVALID_PARAMETER_VALUE,
				  psprintf("the letter \"%c\" is repeated too often", letter));
}

static bool
add_year(Compiler *compiler, char letter, int count)
{
	TimeField field = letter == 'y' ? TIME_YEAR_OF_ERA : TIME_YEAR;
	FormatStep step = count == 2 ? number_step(field, 2, 2, SIGN_NEVER)
								 : number_step(field, count, MAX_DIGITS,
											   count < 4 ? SIGN_MINUS_ONLY : SIGN_IF_LONGER);

	if (count > MAX_DIGITS)
		return reject_count(compiler, letter);
	step.base = count == 2 ? 2000 : 0;
	add_number(compiler, step);
	return true;
}

static bool
add_plain_number(Compiler *compiler, char letter, int count, TimeField field, int max_count)
{
	if (count > max_count)
		return reject_count(compiler, letter);
	add_number(compiler, count == 1 ? number_step(field, 1, MAX_DIGITS, SIGN_MINUS_ONLY)
									: number_step(field, count, max_count, SIGN_NEVER));
	return true;
}

static bool
add_letters(Compiler *compiler, char letter, int count, const char *pattern)
{
	static const char number_letters[] = "MdHhms";
	static const TimeField number_fields[] = {TIME_MONTH,	   TIME_DAY,	TIME_HOUR,
											  TIME_CLOCK_HOUR, TIME_MINUTE, TIME_SECOND};
	const char *number_letter = strchr(number_letters, letter);

	if (letter == 'y' || letter == 'u')
		return add_year(compiler, letter, count);
	if (letter == 'D')
		return add_plain_number(compiler, letter, count, TIME_DAY_OF_YEAR, 3);
	if (number_letter != NULL && (letter != 'M' || count < 3))
		return add_plain_number(compiler, letter, count,
								number_fields[number_letter - number_letters], 2);
	if (letter == 'S' && count > MAX_FRACTION_DIGITS)
		return reject_count(compiler, letter);

	if (letter == 'S')
		add_number(compiler, (FormatStep){.kind = STEP_FRACTION,
										  .field = TIME_NANO,
										  .min_width = count,
										  .max_width = count});
	else if (letter == 'M' && count == 3)
		add_step(
			compiler,
			(FormatStep){.kind = STEP_NAME, .field = TIME_MONTH, .names = month_names, .base = 1});
	else if (letter == 'X' && count <= 3)
		add_step(compiler,
				 (FormatStep){.kind = STEP_OFFSET, .field = TIME_OFFSET, .min_width = count});
	/* What AM or PM means without an hour depends on the Java version. */
	else if (letter == 'a' && count == 1 && strchr(pattern, 'h') != NULL)
		add_step(
			compiler,
			(FormatStep){.kind = STEP_NAME, .field = TIME_HALF_OF_DAY, .names = half_day_names});
	else
		return reject(compiler, ERRCODE_FEATURE_NOT_SUPPORTED,
					  psprintf("the letter \"%c\"%s is not supported", letter,
							   strchr("MXa", letter) != NULL ? " in this form" : ""));
	return true;
}

/* Takes the text after an opening quote, and returns what follows the closing one, or NULL. */
static const char *
add_quoted(Compiler *compiler, const char *text)
{
	const char *c = text;

	for (; *c != '\'' || c[1] == '\''; c += *c == '\'' ? 2 : 1)
	{
		if (*c == '\0')
			return NULL;
		add_literal(compiler, *c);
	}
	if (c == text)
		add_literal(compiler, '\'');
	return c + 1;
}

static bool
compile_pattern(Compiler *compiler, const char *pattern)
{
	for (const char *next = pattern; *next != '\0';)
	{
		char c = *next++;
		int count = 1;

		if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'))
		{
			for (; *next == c; next++)
				count++;
			if (!add_letters(compiler, c, count, pattern))
				return false;
		}
		else if (c == '\'')
		{
			next = add_quoted(compiler, next);
			if (next == NULL)
				return reject(compiler, ERRCODE_INVALID_PARAMETER_VALUE, "a quote is not closed");
		}
		else if (c == '[')
			open_section(compiler);
		else if (c == ']' && compiler->open_sections.count > 0)
			close_section(compiler);
		else if (strchr("]{}#", c) != NULL)
			return reject(compiler, ERRCODE_INVALID_PARAMETER_VALUE,
						  psprintf("the character \"%c\" must be quoted", c));
		else
			add_literal(compiler, c);
	}
	return true;
}

/* y-M-d[ H:m:s[.f]], with one or two digits for each field but the year. */
static void
compile_default(Compiler *compiler)
{
	static const TimeField fields[] = {TIME_MONTH, TIME_DAY, TIME_HOUR, TIME_MINUTE, TIME_SECOND};
	static const char separators[] = "-- ::";

	compiler->format->lenient = true;
	add_number(compiler, number_step(TIME_YEAR, 1, 10, SIGN_MINUS_ONLY));
	for (size_t i = 0; i < lengthof(fields); i++)
	{
		if (fields[i] == TIME_HOUR)
			open_section(compiler);
		add_literal(compiler, separators[i]);
		add_number(compiler, number_step(fields[i], 1, 2, SIGN_MINUS_ONLY));
	}
	open_section(compiler);
	add_literal(compiler, '.');
	add_step(compiler, (FormatStep){.kind = STEP_FRACTION,
									.field = TIME_NANO,
									.min_width = 1,
									.max_width = MAX_FRACTION_DIGITS});
}

const TimeFormat *
time_format_compile(const char *pattern, FormatProblem *problem)
{
	Compiler compiler = {
		.format = palloc0(sizeof(TimeFormat)), .leading_number = -1, .problem = problem};

	if (pattern == NULL)
		compile_default(&compiler);
	else if (!compile_pattern(&compiler, pattern))
		return NULL;
	while (compiler.open_sections.count > 0)
		close_section(&compiler);
	return compiler.format;
}
