/*
 * Reads and writes deletion vectors.
 *
 * A deletion vector is a bitmap of the deleted row positions of one data file. An index file holds
 * those of many data files, one record after another, and the index manifest says where each lies
 * (Java's DeletionVectorsIndexFile).
 */
#ifndef PAIMON_TABLE_MANIFEST_DELETION_VECTOR_H
#define PAIMON_TABLE_MANIFEST_DELETION_VECTOR_H

#include "table/manifest/partition.h"
#include "table/manifest/paths.h"
#include "vector/bitmap.h"

/* Where one data file's deletion vector is stored. */
typedef struct DeletionVectorPlace
{
	const IndexEntry *index;
	const DeletionVectorRange *range;
} DeletionVectorPlace;

/* A DeletionVectorPlace for each data file that has one, by the file's name. */
extern Map *partition_deletion_vectors(const PartitionState *partition);

/* The whole record as it lies in the index file, with its checksum verified. */
extern Bytes deletion_vector_read_record(InputFile *index_file, const DeletionVectorRange *range);

/* The deleted positions of a data file that has this many rows. */
extern Bitmap *deletion_vector_decode(Bytes record, int64 row_count, const Origin *origin);

/* Both of the above. The index file stays open until the current context is reset. */
extern Bitmap *deletion_vector_read(const Table *table, const TableSchema *schema,
									DeletionVectorPlace place, int64 row_count);

/* A hint that it is about to be read. */
extern void deletion_vector_prefetch(const Table *table, const TableSchema *schema,
									 DeletionVectorPlace place);

/* Writes one bucket's deletion vectors, into as many index files as their target size asks for. */
typedef struct DeletionVectorWriter DeletionVectorWriter;

/* Appends the entry of each index file that it finishes to *entries. */
extern DeletionVectorWriter *deletion_vector_writer_create(FileMaker *maker, Bytes partition,
														   int64 bucket, IndexEntryArray *entries);
extern void deletion_vector_writer_add(DeletionVectorWriter *writer, const char *data_file,
									   const Bitmap *positions);

/* For one that has not changed: takes the result of deletion_vector_read_record(). */
extern void deletion_vector_writer_copy(DeletionVectorWriter *writer,
										const DeletionVectorRange *range, Bytes record);
extern void deletion_vector_writer_finish(DeletionVectorWriter *writer);

#endif
