/* Routes the rows of one statement to their partitions and buckets, and writes them. */
#ifndef PAIMON_WRITE_TABLE_WRITER_H
#define PAIMON_WRITE_TABLE_WRITER_H

#include "table/manifest/paths.h"
#include "table/view.h"

typedef struct TableWriter TableWriter;

/* The writer, and the changes that it returns, live in the current context. */
extern TableWriter *table_writer_create(const TableView *view, FileMaker *maker);

/* Takes a value for each of the table's fields, and copies them. */
extern void table_writer_add(TableWriter *writer, const Value *fields, RowKind kind);

/*
 * The view must hold every change of the transaction so far: the rows are numbered after them. The
 * conditions join those that every write has in its premise.
 */
extern PartitionChangeArray table_writer_finish(TableWriter *writer, const TableView *view,
												uint32 conditions);

#endif
