/* Writes the rows of one bucket to data files of the table's target size. */
#ifndef PAIMON_WRITE_FILE_DATA_WRITER_H
#define PAIMON_WRITE_FILE_DATA_WRITER_H

#include "vector/batch.h"
#include "write/file/bucket_target.h"
#include "write/file/row_buffer.h"

typedef struct DataWriter DataWriter;

/* The table's fields and, if it has a primary key, the sequence number and the kind. */
extern FieldArray record_columns(const TableSchema *schema);

/* The record columns and, where the rows have to carry them, their ids and sequence numbers. */
extern FieldArray compaction_columns(const TableSchema *schema);

/* The writer, and the entries that it returns, live in the current context. */
extern DataWriter *data_writer_create(FileMaker *maker, BucketTarget target);

/* The batches have the record columns. With a primary key they are in key order. */
extern void data_writer_append(DataWriter *writer, Batch *batch, const Selection *selection);
extern void data_writer_append_buffer(DataWriter *writer, RowBuffer *rows);
extern void data_writer_drain(DataWriter *writer, BatchSource *records);
extern EntryArray data_writer_finish(DataWriter *writer);

#endif
