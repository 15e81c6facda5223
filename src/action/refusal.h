/* Which operations a kind of table takes, by its columns, keys and options. */
#ifndef PAIMON_ACTION_REFUSAL_H
#define PAIMON_ACTION_REFUSAL_H

#include "table/options/operation.h"
#include "table/schema/schema.h"

/*
 * NULL if the schema has nothing against the operation. The state of a partition, or a running job
 * (table/jobs/guard.h), still may.
 */
extern const Refusal *schema_refusal(const TableSchema *schema, TableOperation operation);

#endif
