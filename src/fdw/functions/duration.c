/* paimon.duration_text(), by which expire_partitions takes an interval. */
#include "fdw/common/sql_function.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "table/value/value_text.h"

SQL_FUNCTION(paimon_duration_text);

Datum
paimon_duration_text(PG_FUNCTION_ARGS)
{
	const Interval *interval = PG_GETARG_INTERVAL_P(0);
	int128 micros = (int128) interval->day * USECS_PER_DAY + interval->time;

	/* An infinite interval has months too. */
	if (interval->month != 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"expiration_time\" must be finite, and have no months or years"),
				errdetail("Months and years have no fixed length."),
				errhint("Give it in days, such as interval '90 days'."));
	if (micros < 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"expiration_time\" must not be negative"));
	PG_RETURN_TEXT_P(cstring_to_text(psprintf("%s micros", decimal_text(micros, 0))));
}
