/* paimon.running_work(), which the view paimon.progress shows. */
#include "fdw/common/sql_function.h"

#include "catalog/pg_authid.h"
#include "funcapi.h"
#include "utils/acl.h"
#include "utils/builtins.h"

#include "base/progress.h"

SQL_FUNCTION(paimon_running_work);

/* The rule of PostgreSQL's own progress views. */
static bool
may_see_work_of(Oid role)
{
	return has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS) ||
		   has_privs_of_role(GetUserId(), role);
}

Datum
paimon_running_work(PG_FUNCTION_ARGS)
{
	const ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	ProgressReportArray reports = progress_reports();

	InitMaterializedSRF(fcinfo, 0);
	array_each(report, reports)
	{
		Datum values[] = {Int32GetDatum(report.pid), ObjectIdGetDatum(report.relation),
						  CStringGetTextDatum(report.operation), Int64GetDatum(report.steps_done),
						  Int64GetDatum(report.steps_expected)};
		bool nulls[] = {false, false, false, false, report.steps_expected == 0};

		if (may_see_work_of(report.role))
			tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	}
	return (Datum) 0;
}
