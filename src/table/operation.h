/* What can be done to a table, and the answer when it cannot. */
#ifndef PAIMON_TABLE_OPERATION_H
#define PAIMON_TABLE_OPERATION_H

#include "base/base.h"

typedef enum TableOperation
{
	OP_READ,
	OP_INSERT,
	OP_UPDATE,
	OP_DELETE,
	OP_RESCALE,
	OP_COMPACT,
	OP_MATERIALIZE,
	OP_EXPIRE_PARTITIONS,
	OP_DROP_PARTITION,
	OP_RESTORE_PARTITION,
	OP_TAG,
	OP_EXPIRE_SNAPSHOTS,
	OP_REMOVE_ORPHANS,
	OP_SET_OPTIONS
} TableOperation;

/* An error that has not been raised, so that paimon.capabilities() can show it instead. */
typedef struct Refusal
{
	int sqlstate;
	const char *message;
	const char *detail; /* or NULL */
	const char *remedy; /* or NULL */
} Refusal;

/* Does nothing for NULL. */
static inline void
refuse(const Refusal *refusal)
{
	if (refusal != NULL)
		ereport(ERROR, errcode(refusal->sqlstate), errmsg("%s", refusal->message),
				refusal->detail != NULL ? errdetail("%s", refusal->detail) : 0,
				refusal->remedy != NULL ? errhint("%s", refusal->remedy) : 0);
}

#endif
