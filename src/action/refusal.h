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

/*
 * Under Data Evolution an UPDATE writes only the columns that it changes, so each is asked about.
 */
extern const Refusal *column_update_refusal(const TableSchema *schema, const Field *field);

/* For one that changes a partition column there, and so deletes the row and inserts it again. */
extern const Refusal *row_move_refusal(const TableSchema *schema, const Field *key);

#endif
