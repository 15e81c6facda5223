/* What can be done to a table, and the answer when it cannot. */
#ifndef PAIMON_TABLE_OPTIONS_OPERATION_H
#define PAIMON_TABLE_OPTIONS_OPERATION_H

#include "base/base.h"

typedef enum TableOperation
{
	OP_READ,
	OP_INSERT,
	OP_UPDATE,
	OP_DELETE,		 /* by change records if the table has a primary key, else as the next */
	OP_DELETE_WHERE, /* by deletion vectors */
	OP_RESCALE,
	OP_COMPACT,
	OP_MATERIALIZE,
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

/* An error that has not been raised, so that paimon.capabilities() can show it instead. */
typedef struct Refusal
{
	int sqlstate;
	const char *message;
	const char *detail; /* or NULL */
	const char *remedy; /* or NULL */
} Refusal;

extern Refusal *refusal_create(int sqlstate, const char *message, const char *detail,
							   const char *remedy);

/* What fail_unsupported() would raise. */
extern Refusal *refusal_of_feature(const char *action, const char *table, const char *feature);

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
