#include "fdw/job_guard.h"

int
declared_writers(List *options)
{
	return 0;
}

const Refusal *
table_job_refusal(const Binding *binding, const TableView *view, TableOperation operation)
{
	return NULL;
}
