/*
 * Paimon's rules for turning a row that is inserted, updated or deleted into records: defaults, row
 * kinds, and what must not change. Java applies them in TableWriteImpl.
 *
 * A row is a Value for each of the table's fields. On a primary-key table, a record is a row with a
 * kind, and a reader's merge of all records of a key gives its row.
 */
#ifndef PAIMON_WRITE_ROW_RULES_H
#define PAIMON_WRITE_ROW_RULES_H

#include "read/merge/engine.h"
#include "table/catalog/table.h"
#include "table/options/operation.h"

typedef struct RowRules
{
	const Table *table;
	const TableSchema *schema;
	const MergeRules *merge; /* NULL without a primary key */
	const Field *kind_field; /* of the option rowkind.field; or NULL */
	struct ColumnRule *columns;
	bool ignores_deletes;
	bool ignores_update_before;
	bool logs_input;
} RowRules;

typedef struct Record
{
	const Value *fields;
	RowKind kind;
} Record;

/* What one row gives. They borrow from the rows that were passed. */
typedef struct Records
{
	Record items[2];
	int count;
	bool is_discarded; /* the table's options drop the row's own record */
} Records;

extern RowRules *row_rules_create(const Table *table, const TableSchema *schema,
								  TableOperation operation);

/* Room for a row, and after it for the sequence number and the kind that a merge looks at. */
extern Value *row_create(const RowRules *rules);

/* Does it decide which of the table's records a new one is merged with, or which of them wins? */
extern bool column_places_record(const TableSchema *schema, const Field *field);

/* What is stored in place of NULL: the column's default, or NULL if it has none and takes that. */
extern Value value_for_null(const RowRules *rules, const Field *field);

extern Records records_of_insert(const RowRules *rules, Value *row);

/*
 * Would a record of the new row lose to the old one, by the table's sequence.field? Fails if the
 * update changes a column that it cannot.
 */
extern bool update_would_lose(const RowRules *rules, const Value *old_row, const Value *new_row);

/* For a new row that is stored as it is, and not as a record: checks the values that are new. */
extern void require_valid_replacement(const RowRules *rules, const Value *old_row,
									  const Value *new_row);

/* Only for the engine deduplicate, and an update that would not lose. */
extern Records records_of_update(const RowRules *rules, const Value *old_row, Value *new_row);

/* It blanks what the record must not repeat. */
extern Records records_of_delete(const RowRules *rules, Value *old_row);

#endif
