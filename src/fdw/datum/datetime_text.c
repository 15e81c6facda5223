#include "fdw/datum/datetime_text.h"

#include "catalog/pg_type.h"
#include "utils/datetime.h"
#include "utils/lsyscache.h"

#include "base/clock.h"
#include "table/schema/option_checks.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyz"

/* What PostgreSQL's own scanner finds in a text. */
typedef struct Words
{
	const char *problem;
	bool has_offset;
} Words;

/*
 * PostgreSQL's parser takes the date order and the zone from global variables, so they are swapped.
 */
static DateTimeReading
read_with_settings(const char *text, Oid type, int order, TimeZone *zone)
{
	MemoryContext context = CurrentMemoryContext;
	TimeZone *own_zone = session_timezone;
	int own_order = DateOrder;
	const ErrorData *volatile error = NULL;
	volatile Datum datum = 0;
	Oid input, parameter;

	getTypeInputInfo(type, &input, &parameter);
	session_timezone = zone;
	DateOrder = order;
	PG_TRY();
	{
		datum = OidInputFunctionCall(input, unconstify(char *, text), parameter, -1);
	}
	PG_CATCH();
	{
		session_timezone = own_zone;
		DateOrder = own_order;
		MemoryContextSwitchTo(context);
		if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
			PG_RE_THROW();
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	session_timezone = own_zone;
	DateOrder = own_order;
	return error != NULL ? (DateTimeReading){error->message, error->sqlerrcode}
						 : (DateTimeReading){.datum = datum};
}

static DateTimeReading
ambiguous(const char *problem)
{
	return (DateTimeReading){problem, ERRCODE_INVALID_DATETIME_FORMAT};
}

/*
 * Reads the text under each DateStyle order. All that accept it must agree; *order is one of them.
 */
static DateTimeReading
read_in_any_order(const char *text, Oid type, int *order)
{
	static const int others[] = {DATEORDER_DMY, DATEORDER_YMD};
	TimeZone *utc = zone_of_setting("GMT");
	DateTimeReading reading = read_with_settings(text, type, *order = DATEORDER_MDY, utc);

	/* A text that starts with a full year is read alike under every order. */
	if (strspn(text, "0123456789") >= 4)
		return reading;
	for (size_t i = 0; i < lengthof(others); i++)
	{
		DateTimeReading other = read_with_settings(text, type, others[i], utc);

		if (other.problem != NULL)
			continue;
		if (reading.problem == NULL && reading.datum != other.datum)
			return ambiguous(psprintf(
				"\"%s\" is ambiguous: write the year in full, then the month, then the day", text));
		reading = other;
		*order = others[i];
	}
	return reading;
}

static Words
examine_words(const char *text, Oid type)
{
	char space[MAXDATELEN + MAXDATEFIELDS];
	char *fields[MAXDATEFIELDS];
	int kinds[MAXDATEFIELDS];
	int count = 0;
	Words words = {0};

	ParseDateTime(text, space, sizeof(space), fields, kinds, MAXDATEFIELDS, &count);
	for (int i = 0; i < count; i++)
	{
		size_t length = strspn(fields[i], LETTERS);
		int kind, meaning;

		words.has_offset |= kinds[i] == DTK_TZ;
		if (length == 0)
			continue;
		kind = DecodeSpecial(i, pnstrdup(fields[i], length), &meaning);
		if (kind == RESERV && (meaning == DTK_NOW || meaning == DTK_TODAY ||
							   meaning == DTK_YESTERDAY || meaning == DTK_TOMORROW))
			words.problem = psprintf("\"%s\" depends on when and where it is read", fields[i]);

		/* CST is in China or in Chicago, and UTC+8 is east for Java but west for PostgreSQL. */
		if (kind == UNKNOWN_FIELD && type == TIMESTAMPTZOID && strchr(fields[i], '/') == NULL &&
			!value_is_among(fields[i], "z zulu ut utc gmt"))
			words.problem = psprintf(
				"the zone in \"%s\" is ambiguous: give UTC, an offset such as +08:00, or a name such as Asia/Shanghai",
				text);
	}
	return words;
}

DateTimeReading
read_datetime(const char *text, Oid type)
{
	int order;
	DateTimeReading reading = read_in_any_order(text, type, &order);
	Words words;

	if (reading.problem != NULL)
		return reading;
	words = examine_words(text, type);
	if (words.problem != NULL)
		return ambiguous(words.problem);

	/* A zone can be spelled in many ways. The text has one if the default makes no difference. */
	reading.lacks_zone =
		type == TIMESTAMPTZOID && !words.has_offset &&
		read_with_settings(text, type, order, zone_find("+01")).datum != reading.datum;
	return reading;
}
