/* What the parts of a table writer (write/table_writer.h) share about one statement. */
#ifndef PAIMON_WRITE_BUCKET_DESTINATION_H
#define PAIMON_WRITE_BUCKET_DESTINATION_H

#include "table/view.h"
#include "write/file/data_writer.h"
#include "write/sort/spool.h"

typedef struct WriteState
{
	MemoryContext context;
	MemoryContext scratch; /* reset after each bucket */
	const TableView *view; /* as the statement began, and then as it ends */
	const TableSchema *schema;
	FileMaker *maker;
	TableOperation operation; /* the statement's: OP_INSERT, OP_UPDATE or OP_DELETE */

	/* For each of spool, router, sort and row group. The spool and one other are in use at once. */
	size_t memory_limit;
	Spool *spool; /* of records */
} WriteState;

/* An UPDATE's rows under row tracking. They come with compaction_columns(). */
static inline bool
rows_keep_ids(const TableSchema *schema, TableOperation operation)
{
	return operation == OP_UPDATE && schema->row_tracking;
}

static inline FieldArray
written_columns(const TableSchema *schema, TableOperation operation)
{
	return rows_keep_ids(schema, operation) ? compaction_columns(schema) : record_columns(schema);
}

/* A bucket that the statement writes to. */
typedef struct Destination
{
	int bucket;
	SpoolRun *run;
	int64 row_count;
} Destination;

/* A partition that it writes to. */
typedef struct PartitionTarget
{
	const PartitionState *stored; /* in the snapshot */
	const PartitionState *state;  /* with the outline of the transaction's own files */
	int bucket_count;			  /* UNHASHED_BUCKETS if there is no fixed number */
	PartitionChange *change;	  /* a router may add to its premise */
	void *routing;				  /* for the router's own use; NULL at first */
	Map *by_bucket;
	ArrayOf(Destination *) destinations;
} PartitionTarget;

typedef ArrayOf(PartitionTarget *) PartitionTargetArray;

/* Finds the bucket among the target's destinations, or adds it. It runs in the state's context. */
extern Destination *destination_provide(const WriteState *state, PartitionTarget *target,
										int bucket);

/* For level 0 of the bucket. */
extern DataWriter *destination_open(const WriteState *state, const PartitionTarget *target,
									const Destination *destination, const char *name_prefix);

#endif
