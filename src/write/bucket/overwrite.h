/*
 * Rows for a transaction that has emptied partitions, by TRUNCATE or paimon.drop_partition().
 *
 * Its snapshot is an OVERWRITE without a changelog, which streaming readers skip. So its rows may
 * go only where they replace everything: to a partition that it has emptied, or that has no data.
 *
 * With a primary key, no compaction follows to make them visible or to log them. They are published
 * as a rescale's are: merged, at the top level, and numbered below all that a writer can give.
 */
#ifndef PAIMON_WRITE_BUCKET_OVERWRITE_H
#define PAIMON_WRITE_BUCKET_OVERWRITE_H

#include "table/view.h"
#include "write/file/data_writer.h"

/* Fails unless the partition, as the snapshot has it, takes such rows. Adds to their premise. */
extern void require_overwritable(const TableView *view, const PartitionState *stored,
								 Premise *premise);

/* Fails unless the transaction has emptied the partition, or has found it empty and written it. */
extern void require_overwritten(const TableView *view, Bytes partition);

/* With a primary key: fails if a job that compacts the bucket might never learn of its new rows. */
extern void require_overwrite_noticed(const TableView *view, const PartitionState *stored,
									  int64 bucket);

/* Can a statement write the bucket's records in that final form at once? */
extern bool fills_bucket_at_once(const TableView *view, const PartitionState *partition,
								 int bucket);

/* For rows in that form. The batches have the record columns, and one record for each key. */
extern DataWriter *overwrite_open(FileMaker *maker, Bytes partition, int64 bucket,
								  int64 bucket_count);
extern void overwrite_drain(DataWriter *writer, const TableSchema *schema, BatchSource *rows,
							int64 number);

/* Their sequence number. The partition must be as the snapshot has it. */
extern int64 overwrite_sequence(const TableView *view, const PartitionState *stored, int64 bucket);

#endif
