#include "fdw/functions/call.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "action/rescale/rescale.h"

const char *
text_argument(FunctionCallInfo fcinfo, int number)
{
	return fcinfo->args[number].isnull ? NULL : TextDatumGetCString(fcinfo->args[number].value);
}

bool
flag_argument(FunctionCallInfo fcinfo, int number)
{
	return !PG_ARGISNULL(number) && PG_GETARG_BOOL(number);
}

StringArray
texts_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
	StringArray texts = {0};
	Datum *values;
	bool *nulls;
	int count;

	if (PG_ARGISNULL(number))
		return texts;
	deconstruct_array(PG_GETARG_ARRAYTYPE_P(number), TEXTOID, -1, false, TYPALIGN_INT, &values,
					  &nulls, &count);
	for (int i = 0; i < count; i++)
	{
		if (nulls[i])
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("argument \"%s\" must not contain null", name));
		array_push(texts, TextDatumGetCString(values[i]));
	}
	return texts;
}

Datum
required_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
	if (fcinfo->args[number].isnull)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"%s\" must not be null", name));
	return fcinfo->args[number].value;
}

void
require_access(Oid relation, Access access)
{
	AclResult result;

	if (access == ACCESS_MAINTAIN || access == ACCESS_OPTIONS)
		result = object_ownercheck(RelationRelationId, relation, GetUserId()) ? ACLCHECK_OK
																			  : ACLCHECK_NOT_OWNER;
	else
		result = pg_class_aclcheck(relation, GetUserId(),
								   access == ACCESS_DELETE ? ACL_DELETE : ACL_SELECT);
	aclcheck_error(result, OBJECT_FOREIGN_TABLE, get_rel_name(relation));
}

/* -1 if the function lacks it, as it may until ALTER EXTENSION ... UPDATE has run. */
static int
argument_number(FunctionCallInfo fcinfo, const char *name)
{
	HeapTuple function = SearchSysCache1(PROCOID, ObjectIdGetDatum(fcinfo->flinfo->fn_oid));
	Oid *types;
	char **names;
	char *modes;

	if (!HeapTupleIsValid(function))
		elog(ERROR, "cache lookup failed for function %u", fcinfo->flinfo->fn_oid);
	get_func_arg_info(function, &types, &names, &modes);
	ReleaseSysCache(function);
	for (int i = 0; i < PG_NARGS(); i++)
		if (strcmp(names[i], name) == 0)
			return i;
	return -1;
}

bool
named_flag(FunctionCallInfo fcinfo, const char *name)
{
	int number = argument_number(fcinfo, name);

	return number >= 0 && flag_argument(fcinfo, number);
}

const char *
named_text(FunctionCallInfo fcinfo, const char *name)
{
	int number = argument_number(fcinfo, name);

	return number >= 0 ? text_argument(fcinfo, number) : NULL;
}

int
named_count(FunctionCallInfo fcinfo, const char *name)
{
	int number = argument_number(fcinfo, name);

	if (number < 0 || PG_ARGISNULL(number))
		return 0;
	if (PG_GETARG_INT32(number) < 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"%s\" must be at least 1", name));
	return PG_GETARG_INT32(number);
}

Call *
call_begin(FunctionCallInfo fcinfo, Access access)
{
	Oid relation = DatumGetObjectId(required_argument(fcinfo, 0, "relation"));
	Call *call = palloc0(sizeof(Call));
	bool only_reads = access == ACCESS_READ || access == ACCESS_INSPECT;
	bool writes;

	call->fcinfo = fcinfo;
	call->dry_run =
		!only_reads &&
		DatumGetBool(required_argument(fcinfo, argument_number(fcinfo, "dry_run"), "dry_run"));
	writes = !only_reads && !call->dry_run;
	lock_paimon_relation(relation, writes ? RowExclusiveLock : AccessShareLock);
	require_access(relation, access);
	if (fcinfo->flinfo->fn_retset)
		InitMaterializedSRF(fcinfo, 0);

	call->ref_context = context_create("Paimon call's snapshot");
	call->context = context_create("Paimon call");
	call->caller = MemoryContextSwitchTo(call->context);
	call->binding = binding_open(relation);
	if (access != ACCESS_INSPECT && system_table_is_read_only(call->binding->system_table))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("foreign table \"%s\" is a system table", get_rel_name(relation)),
				errhint("Pass a foreign table for Paimon table \"%s\" itself.",
						call->binding->table->name));
	call->binding->options_only = access == ACCESS_OPTIONS || access == ACCESS_INSPECT;
	MemoryContextSwitchTo(call->ref_context);
	call->ref =
		writes ? transaction_begin_write(call->binding) : snapshot_ref_for_dry_run(call->binding);

	/* The queries that the call runs on the table are part of its statement. */
	statement_hold_table(&call->binding->sought, call->binding->table);
	MemoryContextSwitchTo(call->context);
	call->view = write_set_view(call->ref, call->binding->table, InvalidCommandId);
	return call;
}

Step *
call_step(Call *call, StepKind kind)
{
	Assert(!call->dry_run);
	if (call->step == NULL)
	{
		call->step = step_begin(call->ref, kind, GetCurrentCommandId(true));
		MemoryContextSetParent(call->context, call->step->context);
	}
	return call->step;
}

void
call_add_change(Call *call, StepKind kind, PartitionChange *change, OperationSet guarded)
{
	change->premise.guarded = guarded;
	step_add_change(call_step(call, kind), change);
}

void
call_protect_bucket_count(Call *call, int bucket_count)
{
	if (warn_of_other_count(call->view->schema, bucket_count) && !call->dry_run)
		call_step(call, STEP_OVERWRITE)->needs_count_check = true;
}

void
call_emit(const Call *call, Datum *values, bool *nulls)
{
	const ReturnSetInfo *result = (ReturnSetInfo *) call->fcinfo->resultinfo;

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

Datum
call_end(Call *call)
{
	MemoryContextSwitchTo(call->caller);
	if (call->step == NULL)
		MemoryContextDelete(call->context);
	else
		CommandCounterIncrement();
	MemoryContextDelete(call->ref_context);
	return (Datum) 0;
}
