/* Puts the guard for running jobs together from a foreign table's options and the settings. */
#ifndef PAIMON_FDW_FOREIGN_JOB_GUARD_H
#define PAIMON_FDW_FOREIGN_JOB_GUARD_H

#include "fdw/foreign/binding.h"
#include "table/options/operation.h"
#include "table/view.h"

/* By the option "java_writers". */
extern JobKind declared_writers(List *options);
extern JobKind relation_writers(Oid relation);

/* What the guard says of an operation on the whole table; NULL if it has nothing against it. */
extern const Refusal *table_job_refusal(const Binding *binding, const TableView *view,
										TableOperation operation);

#endif
