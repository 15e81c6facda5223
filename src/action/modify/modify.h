/*
 * INSERT, and UPDATE and DELETE by primary key: records in, changes out. A row whose change no
 * record can express comes as an edit instead (action/replace/edits.h).
 *
 * A statement usually has one batch of records. It has more if a trigger must see its earlier rows.
 */
#ifndef PAIMON_ACTION_MODIFY_MODIFY_H
#define PAIMON_ACTION_MODIFY_MODIFY_H

#include "action/replace/edits.h"
#include "table/view.h"
#include "write/row_rules.h"

typedef struct Modification Modification;

/* Fails if the table cannot take the operation. */
extern Modification *modification_create(const Table *table, const TableSchema *schema,
										 TableOperation operation);

extern const RowRules *modification_rules(const Modification *modification);

/* Says, by field, which columns the rows come with. Fails if a record needs one that they lack. */
extern void modification_set_columns(Modification *modification, const bool *has_column,
									 const char *foreign_table);

/* The batch lives in the current context. */
extern void modification_begin_batch(Modification *modification, const TableView *view,
									 StagedFiles *staged);

/* It copies the values. The address is that of the row which they change, or NO_ADDRESS. */
extern void modification_add(Modification *modification, const Records *records, int64 address);

/* Must this change of a row be an edit? new_row is NULL for a DELETE. */
extern bool modification_needs_edit(const Modification *modification, const Value *old_row,
									Value *new_row);
extern void modification_add_edit(Modification *modification, int64 address, const Value *old_row,
								  const Value *new_row);

/* Those that the batch has rows for, as the snapshot has them. */
extern PartitionArray modification_partitions(const Modification *modification);

/*
 * Writes the files. The view must hold every change of the transaction so far. With
 * repeatable_read, the commit fails if another writer has changed the same buckets, as it does for
 * an UPDATE anyway.
 */
extern Replacements modification_end_batch(Modification *modification, const TableView *view,
										   bool repeatable_read);

/* Fails if the batch has broken the table's key. The view must hold its changes. */
extern void modification_check_batch(Modification *modification, const TableView *view);

#endif
