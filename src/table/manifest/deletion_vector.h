/* Deletion vectors in their index files. */
#ifndef PAIMON_TABLE_MANIFEST_DELETION_VECTOR_H
#define PAIMON_TABLE_MANIFEST_DELETION_VECTOR_H

#include "table/manifest/partition.h"
#include "table/manifest/paths.h"
#include "vector/bitmap.h"

/* One data file's vector. */
typedef struct VectorPlace
{
	const IndexEntry *index;
	const VectorRange *range;
} VectorPlace;

/* A VectorPlace for each data file that has one, by the file's name. */
extern Map *partition_vector_places(const PartitionState *partition);

/* The whole record as it lies in the index file, with its checksum verified. */
extern Bytes vector_read_record(InputFile *index_file, const VectorRange *range);

/* The deleted positions of a data file that has this many rows. */
extern Bitmap *vector_decode(Bytes record, int64 row_count, const Origin *origin);

/* Both of the above. The index file stays open until the current context is reset. */
extern Bitmap *vector_read(const Table *table, const TableSchema *schema, VectorPlace place,
						   int64 row_count);

/* A hint that it is about to be read. */
extern void vector_prefetch(const Table *table, const TableSchema *schema, VectorPlace place);

/* Writes one bucket's vectors, into as many index files as the table's target size asks for. */
typedef struct VectorWriter VectorWriter;

/* Appends the entry of each index file that it finishes to *entries. */
extern VectorWriter *vector_writer_create(FileMaker *maker, Bytes partition, int64 bucket,
										  IndexEntryArray *entries);
extern void vector_writer_add(VectorWriter *writer, const char *data_file, const Bitmap *positions);
extern void vector_writer_copy(VectorWriter *writer, const VectorRange *range, Bytes record);
extern void vector_writer_finish(VectorWriter *writer);

#endif
