/* Which changes of a row no record can express, and which rows a merge engine can hold. */
#ifndef PAIMON_ACTION_REPLACE_RULES_H
#define PAIMON_ACTION_REPLACE_RULES_H

#include "table/view.h"
#include "write/row_rules.h"

/* Does every UPDATE, or every DELETE, of a primary-key table replace its rows? */
extern bool always_replaces_rows(const TableSchema *schema, TableOperation operation);

/* Would the records of such a statement repeat values that PostgreSQL's types cannot keep whole? */
extern bool records_need_stored_row(const RowRules *rules, TableOperation operation);

/*
 * A replacement is its key's only record, and readers yield such a record as it is. But once the
 * key has a second, or is compacted, the first goes through the engine too. So this fails if the
 * engine would alter the new row, unless it would have done the same to the old one. Both rows have
 * the record columns. It allocates in the current context.
 */
extern void require_engine_holds(const RowRules *rules, const Value *old_row, const Value *new_row);

/* The same table, but for reading and merging records without applying its engine to them. */
extern TableView *view_without_engine(const TableView *view);

#endif
