/* What the SQL functions on a table share: arguments, rights, the snapshot and the result. */
#ifndef PAIMON_FDW_FUNCTIONS_CALL_H
#define PAIMON_FDW_FUNCTIONS_CALL_H

#include "fdw/common/sql_function.h"
#include "fdw/xact/transaction.h"

typedef enum Access
{
	ACCESS_READ,	 /* needs SELECT */
	ACCESS_INSPECT,	 /* the same, and takes any table, even a system table */
	ACCESS_DELETE,	 /* needs DELETE; this and those below have the argument dry_run */
	ACCESS_MAINTAIN, /* needs ownership */
	ACCESS_OPTIONS	 /* the same, and takes a table whose options we refuse */
} Access;

typedef struct Call
{
	FunctionCallInfo fcinfo;
	MemoryContext caller;
	MemoryContext ref_context; /* holds the reference, which must not last as long as a step */
	MemoryContext context;	   /* current during the call */
	bool dry_run;
	Binding *binding;
	SnapshotRef *ref;
	const TableView *view; /* with all of the transaction's changes */
	Step *step;			   /* NULL until the call changes something */
} Call;

extern void require_access(Oid relation, Access access);

/* The first argument is the relation. */
extern Call *call_begin(FunctionCallInfo fcinfo, Access access);

/* Begins the call's step, if it has none. What the call has allocated then lasts as long. */
extern Step *call_step(Call *call, StepKind kind);

/* "guarded" is what guard_require() returned, and goes into the change's premise. */
extern void call_add_change(Call *call, StepKind kind, PartitionChange *change,
							OperationSet guarded);

/*
 * For a call that leaves a partition with this many buckets. If that is not the table's count, it
 * warns, and has the commit make Java check counts.
 */
extern void call_protect_bucket_count(Call *call, int bucket_count);

extern void call_emit(const Call *call, Datum *values, bool *nulls);
extern Datum call_end(Call *call);

/* NULL for a NULL argument. */
extern const char *text_argument(FunctionCallInfo fcinfo, int number);

/* False for a NULL argument. */
extern bool flag_argument(FunctionCallInfo fcinfo, int number);

/* Looks the argument up by name. It is false until ALTER EXTENSION ... UPDATE has added it. */
extern bool named_flag(FunctionCallInfo fcinfo, const char *name);

/* The same, with NULL and 0 for a NULL. A count below 1 is an error. */
extern const char *named_text(FunctionCallInfo fcinfo, const char *name);
extern int named_count(FunctionCallInfo fcinfo, const char *name);

/* Of a text[]. Empty for a NULL argument, and a NULL inside is an error. */
extern StringArray texts_argument(FunctionCallInfo fcinfo, int number, const char *name);

/* A NULL argument is an error: no default is safe for these. */
extern Datum required_argument(FunctionCallInfo fcinfo, int number, const char *name);

#endif
