/*
 * Turns the Datums of INSERT, COPY, and UPDATE and DELETE by primary key, into values, and adds
 * what action/modify/modify.h makes of them to the write set.
 */
#ifndef PAIMON_FDW_MODIFY_ROW_WRITER_H
#define PAIMON_FDW_MODIFY_ROW_WRITER_H

#include "fdw/xact/snapshot_ref.h"

#include "executor/tuptable.h"
#include "nodes/nodes.h"

typedef struct RowWriter RowWriter;

/* Fails if the table cannot take the operation. The writer lives in the current context. */
extern RowWriter *row_writer_create(const Binding *binding, SnapshotRef *ref, Relation relation,
									CmdType operation, CommandId command);

/* Only makes the checks that creating one would. */
extern void require_writable_rows(const Binding *binding, const TableSchema *schema,
								  Relation relation, CmdType operation);

/*
 * Each returns false if the table's options discard the row. A new row gets Paimon's defaults. The
 * address is the one that the scan gave the old row.
 */
extern bool row_writer_insert(RowWriter *writer, TupleTableSlot *row);
extern bool row_writer_update(RowWriter *writer, int64 address, TupleTableSlot *old_row,
							  TupleTableSlot *new_row);
extern bool row_writer_delete(RowWriter *writer, int64 address, TupleTableSlot *old_row);

extern void row_writer_finish(RowWriter *writer);

#endif
