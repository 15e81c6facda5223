#include "fdw/functions/expiry_arguments.h"

#include "utils/timestamp.h"

#include "fdw/functions/call.h"
#include "table/options/option_registry.h"

static int64
count_option(const char *key, const char *text)
{
	int64 count;

	if (!parse_integer(text, &count) || count < 1 || count > PG_INT32_MAX)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("option \"%s\" in argument \"options\" must be a positive integer", key));
	return count;
}

static void
take_option(ExpiryRequest *request, const char *key, const char *value)
{
	const TableOption *option = table_option_find(key);

	switch (option != NULL ? option - table_options : TABLE_OPTION_COUNT)
	{
		case OPTION_PARTITION_EXPIRATION_TIME:
			request->lifetime = value;
			break;
		case OPTION_PARTITION_EXPIRATION_STRATEGY:
			request->strategy = value;
			break;
		case OPTION_PARTITION_TIMESTAMP_FORMATTER:
			request->clock.formatter = value;
			break;
		case OPTION_PARTITION_TIMESTAMP_PATTERN:
			request->clock.pattern = value;
			break;
		case OPTION_PARTITION_EXPIRATION_MAX_NUM:
			request->max_count = count_option(key, value);
			break;
		case OPTION_PARTITION_EXPIRATION_BATCH_SIZE:
			request->batch_size = count_option(key, value);
			break;
		case OPTION_PARTITION_EXPIRATION_CHECK_INTERVAL:
			/* A call always checks, in Java too. */
			break;
		default:
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("option \"%s\" is not supported in argument \"options\"", key),
				errhint(
					"It takes partition.expiration-time, partition.expiration-strategy, partition.expiration-max-num, partition.expiration-batch-size, partition.timestamp-formatter and partition.timestamp-pattern."));
	}
}

static void
take_options(ExpiryRequest *request, const char *list)
{
	StringArray pairs = string_split(list, ',');

	array_each(pair, pairs)
	{
		const char *equals = strchr(pair, '=');

		if (equals == NULL)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("\"%s\" in argument \"options\" is not of the form key=value", pair),
					errhint("An example is 'partition.expiration-max-num=2'."));
		take_option(request, string_trim(pnstrdup(pair, equals - pair)), string_trim(equals + 1));
	}
}

static void
take_text(const char **member, FunctionCallInfo fcinfo, int number)
{
	const char *text = text_argument(fcinfo, number);

	if (text != NULL && *string_trim(text) != '\0')
		*member = text;
}

/* An argument of its own outranks one of the "options", as in Java's ProcedureUtils. */
ExpiryRequest
expiry_request(FunctionCallInfo fcinfo)
{
	TimestampTz now = PG_ARGISNULL(6) ? GetCurrentTimestamp() : PG_GETARG_TIMESTAMPTZ(6);
	ExpiryRequest request = {
		.clock.native_dates = flag_argument(fcinfo, 7),
		.max_count = NULL_INTEGER,
		.batch_size = NULL_INTEGER,
		.now_nanos = ((int128) now - SetEpochTimestamp()) * 1000,
	};

	if (TIMESTAMP_NOT_FINITE(now))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"reference_time\" must be finite"));
	take_options(&request, named_text(fcinfo, "options"));
	take_text(&request.lifetime, fcinfo, 1);
	take_text(&request.strategy, fcinfo, 2);
	take_text(&request.clock.formatter, fcinfo, 3);
	take_text(&request.clock.pattern, fcinfo, 4);
	if (!PG_ARGISNULL(5))
		request.max_count = named_count(fcinfo, "max_expires");
	return request;
}
