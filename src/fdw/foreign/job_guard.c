#include "fdw/foreign/job_guard.h"

#include "base/settings.h"
#include "fdw/foreign/options.h"

#define WRITERS_OPTION "java_writers"

JobKind
declared_writers(List *options)
{
	const char *value = fdw_option_trimmed(options, WRITERS_OPTION);

	if (value == NULL)
		return JOB_NONE;
	if (pg_strcasecmp(value, job_kind_name(JOB_WRITE_ONLY)) == 0)
		return JOB_WRITE_ONLY;
	if (pg_strcasecmp(value, job_kind_name(JOB_COMPACTING)) != 0)
		fail_option_value(WRITERS_OPTION, value, "write-only or compacting");
	return JOB_COMPACTING;
}

JobKind
relation_writers(Oid relation)
{
	return declared_writers(GetForeignTable(relation)->options);
}

const Refusal *
table_job_refusal(const Binding *binding, const TableView *view, TableOperation operation)
{
	Guard guard;

	if ((operation == OP_INSERT || operation == OP_UPDATE || operation == OP_DELETE ||
		 operation == OP_DELETE_WHERE || operation == OP_TRUNCATE || operation == OP_REPLACE_ROWS ||
		 operation == OP_PLACE_KEYS) &&
		settings.jobs_are_stopped)
		return NULL;
	guard_jobs(view->guard);
	guard = *view->guard;
	guard.declared = relation_writers(binding->relation);
	return guard_refusal(&guard, operation, NULL);
}
