/* paimon.capabilities(). */
#include "fdw/call.h"

SQL_FUNCTION(paimon_capabilities);

Datum
paimon_capabilities(PG_FUNCTION_ARGS)
{
	elog(ERROR, "not written yet");
}
