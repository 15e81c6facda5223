/*
 * What can be done to a table. Options, the guard for jobs and paimon.capabilities() all go by
 * this.
 */
#ifndef PAIMON_TABLE_OPTIONS_OPERATION_H
#define PAIMON_TABLE_OPTIONS_OPERATION_H

#include "base/refusal.h"

typedef enum TableOperation
{
	OP_READ,
	OP_INSERT,
	OP_UPDATE,
	OP_DELETE,
	OP_DELETE_WHERE, /* by deletion vectors */
	OP_TRUNCATE,
	OP_REPLACE_ROWS, /* an UPDATE or DELETE by key that no record can express; only for the guard */
	OP_PLACE_KEYS,	 /* giving keys a dynamic bucket, or moving them; only for the guard */
	OP_RESCALE,
	OP_COMPACT,
	OP_MATERIALIZE, /* rewriting files without their deleted rows */
	OP_EXPIRE_PARTITIONS,
	OP_DROP_PARTITION,
	OP_RESTORE_PARTITION,
	OP_TAG,
	OP_EXPIRE_SNAPSHOTS,
	OP_REMOVE_ORPHANS,
	OP_SET_OPTIONS,
	OP_LIST,  /* reading a system table that lists metadata */
	OP_COMMIT /* what every new snapshot needs, whatever is in it */
} TableOperation;

typedef uint32 OperationSet;

#define ONLY(operation) ((OperationSet) 1 << (operation))

#endif
