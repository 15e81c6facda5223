/*
 * A write by key supersedes a row without reading it. That can lose a value in a column that the
 * foreign table lacks, or put one key into two partitions. Where it can, these checks look up the
 * statement's keys, and refuse only if it really would.
 */
#ifndef PAIMON_WRITE_UPSERT_CHECK_H
#define PAIMON_WRITE_UPSERT_CHECK_H

#include "read/merge/engine.h"
#include "table/view.h"

typedef struct UpsertCheck UpsertCheck;

/*
 * has_column says, by field, what the foreign table has. Each returns NULL if no record can do
 * harm. The check lives in the current context.
 */
extern UpsertCheck *upsert_check_for_insert(const MergeRules *rules, const bool *has_column,
											TimeZone *zone);
extern UpsertCheck *upsert_check_for_delete(const MergeRules *rules, const bool *has_column);

/* Takes a value for each of the table's fields. */
extern void upsert_check_add(UpsertCheck *check, const Value *fields);

/* Call both, once: with the table before the statement's records, and then with them. */
extern void require_no_lost_values(UpsertCheck *check, const TableView *before,
								   const char *foreign_table);
extern void require_no_doubled_keys(UpsertCheck *check, const TableView *after);

#endif
