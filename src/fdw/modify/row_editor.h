/*
 * UPDATE and DELETE on an append table. It gathers the rows' addresses and their changed values,
 * and adds what action/edit/edit.h makes of them to the write set.
 *
 * Statements nest, by triggers and functions, and one can have several parts that write. Each of
 * them names rows by the addresses that its own scan gave. So files lose their deleted rows only
 * when the last of a table's editors finishes.
 */
#ifndef PAIMON_FDW_MODIFY_ROW_EDITOR_H
#define PAIMON_FDW_MODIFY_ROW_EDITOR_H

#include "fdw/xact/snapshot_ref.h"

#include "executor/tuptable.h"
#include "nodes/nodes.h"

typedef struct RowEditor RowEditor;

/* Fails if the table cannot take the operation. The editor lives in the current context. */
extern RowEditor *row_editor_create(const Binding *binding, SnapshotRef *ref, CmdType operation,
									CommandId command);

/*
 * For an UPDATE. The assigned columns are offset as pull_varattnos() does it. has_old_value says,
 * by column, which ones the old rows come with.
 */
extern void row_editor_bind(RowEditor *editor, Relation relation, const Bitmapset *assigned,
							const bool *has_old_value);

/* Each takes a row only once, and returns false if it is gone. A NULL may get a default. */
extern bool row_editor_update(RowEditor *editor, int64 address, TupleTableSlot *old_row,
							  TupleTableSlot *new_row);
extern bool row_editor_delete(RowEditor *editor, int64 address);

extern void row_editor_finish(RowEditor *editor);

#endif
