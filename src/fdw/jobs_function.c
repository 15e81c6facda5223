/* paimon.jobs(). */
#include "fdw/call.h"

SQL_FUNCTION(paimon_jobs);

Datum
paimon_jobs(PG_FUNCTION_ARGS)
{
	elog(ERROR, "not written yet");
}

SQL_FUNCTION(paimon_confirm_checkpoint);

Datum
paimon_confirm_checkpoint(PG_FUNCTION_ARGS)
{
	elog(ERROR, "not written yet");
}
