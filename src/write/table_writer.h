/*
 * Writes the rows of one statement.
 *
 * A router (write/router/router.h) picks each row's bucket. The dispatch (write/bucket/dispatch.h)
 * spools the rows by bucket, and at the end has them written one bucket at a time
 * (write/bucket/append_bucket.h, write/bucket/keyed_bucket.h). So memory does not grow with the
 * number of partitions.
 */
#ifndef PAIMON_WRITE_TABLE_WRITER_H
#define PAIMON_WRITE_TABLE_WRITER_H

#include "table/view.h"
#include "write/file/bucket_target.h"

typedef struct TableWriter TableWriter;

/* The writer, and the changes that it returns, live in the current context. */
extern TableWriter *table_writer_create(const TableView *view, FileMaker *maker,
										TableOperation operation);

/*
 * Takes a value for each of the table's fields, and copies them. A record that changes a row which
 * the statement has read comes with that row's bucket, and any other with UNKNOWN_BUCKET.
 */
extern void table_writer_add(TableWriter *writer, const Value *fields, RowKind kind,
							 int stored_bucket);

/* Those that have got rows, as the snapshot has them. */
extern PartitionArray table_writer_partitions(const TableWriter *writer);

/*
 * The view must hold every change of the transaction so far: the rows are numbered after them. The
 * conditions join those that every write has in its premise.
 */
extern PartitionChangeArray table_writer_finish(TableWriter *writer, const TableView *view,
												uint32 conditions);

/* Must COMMIT merge the files of a transaction's statements (action/modify/own_order.h)? */
extern bool merges_own_writes(const TableSchema *schema);

#endif
