/* paimon.partitions(), expire_partitions(), drop_partition() and restore_partition(). */
#include "fdw/functions/call.h"

#include "action/refusal.h"
#include "action/restore/restore.h"
#include "base/settings.h"
#include "fdw/functions/expiry_arguments.h"
#include "fdw/functions/partition_argument.h"
#include "fdw/functions/partition_result.h"
#include "fdw/xact/overwriting.h"

SQL_FUNCTION(paimon_partitions);
SQL_FUNCTION(paimon_expire_partitions);
SQL_FUNCTION(paimon_drop_partition);
SQL_FUNCTION(paimon_restore_partition);

/* Makes result rows, of which there can be very many, in a context of their own. */
typedef struct Reporter
{
	const Call *call;
	MemoryContext context;
	PartitionClock *clock; /* or NULL */
} Reporter;

static Reporter
create_reporter(const Call *call, bool reads_times)
{
	return (Reporter){call, context_create("Paimon result row"),
					  reads_times ? partition_clock_create(call->view->table, call->view->schema,
														   (ClockOptions){0}, NOTICE)
								  : NULL};
}

static Datum
nullable_timestamp(const int128 *nanos, bool *is_null)
{
	bool in_range = false;
	Datum timestamp = nanos != NULL ? timestamp_of_nanos(*nanos, &in_range) : 0;

	*is_null = !in_range;
	return timestamp;
}

static Datum
parsed_time(const Reporter *reporter, const PartitionState *partition, bool *is_null)
{
	int128 nanos;

	return nullable_timestamp(
		reporter->clock != NULL && partition_clock_read(reporter->clock, partition, &nanos) ? &nanos
																							: NULL,
		is_null);
}

static void
finish_row(const Reporter *reporter, Datum *values, bool *nulls)
{
	call_emit(reporter->call, values, nulls);
	MemoryContextSwitchTo(reporter->call->context);
	MemoryContextReset(reporter->context);
	CHECK_FOR_INTERRUPTS();
}

/*
 * Reports a partition that is dropped or restored. If time is NULL, it is parsed from the values.
 */
static void
report_moved(const Reporter *reporter, const PartitionState *partition, const int128 *time)
{
	Datum values[4];
	bool nulls[4] = {false};

	MemoryContextSwitchTo(reporter->context);
	values[0] = partition_jsonb(reporter->call->view->schema, partition);
	values[1] = time != NULL ? nullable_timestamp(time, &nulls[1])
							 : parsed_time(reporter, partition, &nulls[1]);
	values[2] = Int64GetDatum(partition_record_count(partition));
	values[3] = Int64GetDatum(partition->files.count);
	finish_row(reporter, values, nulls);
}

static void
report_partition(const Reporter *reporter, const PartitionState *partition)
{
	const TableView *view = reporter->call->view;
	int buckets = partition_bucket_count(partition);
	bool has_update = partition->last_update != NULL_INTEGER;
	int128 update = has_update ? (int128) zone_instant_of_wall_clock(
									 view->table->catalog.writer_zone, partition->last_update) *
									 NANOS_PER_MILLI
							   : 0;
	Datum values[8];
	bool nulls[8] = {false};
	PartitionSize size;

	MemoryContextSwitchTo(reporter->context);
	size = partition_size(partition);
	values[0] = partition_jsonb(view->schema, partition);
	values[1] = Int32GetDatum(buckets);
	nulls[1] = buckets <= 0;
	values[2] = Int64GetDatum(partition_record_count(partition));
	values[3] = Int64GetDatum(partition->files.count);
	values[4] = Int64GetDatum(size.bytes);
	values[5] = Int64GetDatum(size.largest_bucket_bytes);
	values[6] = nullable_timestamp(has_update ? &update : NULL, &nulls[6]);
	values[7] = parsed_time(reporter, partition, &nulls[7]);
	finish_row(reporter, values, nulls);
}

Datum
paimon_partitions(PG_FUNCTION_ARGS)
{
	Call *call = call_begin(fcinfo, ACCESS_READ);
	PartitionArray partitions = find_partitions(call->view, NULL);
	Reporter reporter = create_reporter(call, true);

	array_each(partition, partitions)
		report_partition(&reporter, partition);
	return call_end(call);
}

static void
drop(Call *call, StepKind kind, const PartitionState *partition, IfOvertaken if_overtaken,
	 OperationSet guarded)
{
	PartitionChange *change;

	if (call->dry_run)
		return;
	change = change_create_drop(partition);
	change->premise.if_overtaken = if_overtaken;
	call_add_change(call, kind, change, guarded);
}

Datum
paimon_expire_partitions(PG_FUNCTION_ARGS)
{
	Call *call = call_begin(fcinfo, ACCESS_MAINTAIN);
	ExpiryRequest request = expiry_request(fcinfo);
	Reporter reporter = create_reporter(call, false);
	OperationSet guarded = settings.jobs_are_stopped ? 0 : ONLY(OP_EXPIRE_PARTITIONS);
	Expiry expiry;

	refuse(schema_refusal(call->view->schema, OP_EXPIRE_PARTITIONS));
	expiry = select_expired(call->view, &request);
	array_each(expired, expiry.partitions)
	{
		const Refusal *refusal =
			guarded != 0 ? guard_refusal(call->view->guard, OP_EXPIRE_PARTITIONS, expired.partition)
						 : NULL;

		/* One partition must not keep the others from expiring. */
		if (refusal != NULL)
		{
			ereport(WARNING, errmsg("%s", refusal->message), errdetail("%s", refusal->detail),
					errhint("%s", refusal->remedy));
			continue;
		}
		report_moved(&reporter, expired.partition, &expired.time_nanos);
		drop(call, STEP_OVERWRITE, expired.partition, expiry.if_overtaken, guarded);
	}
	if (call->step != NULL)
		call->step->batch_size = expiry.batch_size;
	return call_end(call);
}

static const PartitionChoice *
required_partition(const Call *call, TableOperation operation, bool allow_prefix, const char *hint)
{
	const TableSchema *schema = call->view->schema;
	const PartitionChoice *choice;

	refuse(schema_refusal(schema, operation));
	required_argument(call->fcinfo, 1, "partition");
	choice = partition_argument(call->fcinfo, 1, schema);
	if (choice->given_count < schema->partition_keys.count && !allow_prefix)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("partition \"%s\" does not give every partition column of Paimon table \"%s\"",
				   choice->text, call->view->table->name),
			errdetail("They are: %s.", fields_describe(schema->partition_keys)),
			errhint_on_partition(choice, hint));
	return choice;
}

Datum
paimon_drop_partition(PG_FUNCTION_ARGS)
{
	Call *call = call_begin(fcinfo, ACCESS_MAINTAIN);
	const PartitionChoice *choice = required_partition(
		call, OP_DROP_PARTITION, flag_argument(fcinfo, 2),
		"To drop every partition that has these values, pass allow_prefix => true.");
	PartitionArray partitions = named_flag(fcinfo, "if_exists")
									? find_partitions(call->view, choice)
									: require_partitions(call->view, choice);
	Reporter reporter = create_reporter(call, true);
	bool force = named_flag(fcinfo, "force");

	array_each(partition, partitions)
	{
		report_moved(&reporter, partition, NULL);
		drop(call, STEP_EMPTY, partition, OVERTAKEN_FAILS,
			 guard_require(call->view->guard, OP_DROP_PARTITION, partition, force));
	}

	/*
	 * Also if it has found nothing, so that a load's first run is an overwrite as the others are.
	 */
	if (!call->dry_run)
		require_earlier_rows_gone(call_step(call, STEP_EMPTY));
	return call_end(call);
}

/* NULL if there is none. A table can have thousands of snapshots, so each is forgotten in turn. */
static const TableSnapshot *
last_snapshot_with(const TableView *now, const PartitionChoice *choice)
{
	MemoryContext context = context_create("Paimon partition search");
	MemoryContext caller = MemoryContextSwitchTo(context);
	TableView past = {.table = now->table, .schema = now->schema, .snapshot = now->snapshot};
	int64 id;

	while (past.snapshot != NULL && find_partitions(&past, choice).count == 0)
	{
		id = past.snapshot->id - 1;
		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(context);
		past.snapshot = snapshot_read(now->table, id);
	}
	id = view_snapshot_id(&past);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return past.snapshot != NULL ? snapshot_read(now->table, id) : NULL;
}

/* In the given snapshot or, for NO_ID, in the last one that has the partition. */
static PartitionArray
find_old_partitions(const TableView *now, const PartitionChoice *choice, int64 snapshot_id)
{
	TableView past = {.table = now->table,
					  .schema = now->schema,
					  .snapshot = snapshot_id != NO_ID ? snapshot_require(now->table, snapshot_id)
													   : last_snapshot_with(now, choice)};
	PartitionArray found = find_partitions(&past, choice);

	if (found.count == 0)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			snapshot_id != NO_ID
				? errmsg("snapshot " INT64_FORMAT " of Paimon table \"%s\" has no partition \"%s\"",
						 snapshot_id, now->table->name, choice->text)
				: errmsg("no remaining snapshot of Paimon table \"%s\" has the partition \"%s\"",
						 now->table->name, choice->text),
			errhint("Give a snapshot from before the partition was dropped."));
	return found;
}

Datum
paimon_restore_partition(PG_FUNCTION_ARGS)
{
	Call *call = call_begin(fcinfo, ACCESS_MAINTAIN);
	const PartitionChoice *choice =
		required_partition(call, OP_RESTORE_PARTITION, false, "Restore one partition at a time.");
	PartitionArray partitions = find_old_partitions(
		call->view, choice, PG_ARGISNULL(2) ? NO_ID : Max(PG_GETARG_INT64(2), 0));
	Reporter reporter = create_reporter(call, true);

	/* Deleted rows are remembered by their files' names, and restored files get new ones. */
	if (call->view->deleted != NULL && bitmap_count(call->view->deleted) > 0)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"cannot restore a partition of Paimon table \"%s\" in a transaction that has deleted rows of it",
				call->view->table->name),
			errhint("Commit first."));
	array_each(old, partitions)
	{
		const PartitionState *current = check_restore(call->view, old);
		OperationSet guarded = guard_require(call->view->guard, OP_RESTORE_PARTITION, old,
											 named_flag(fcinfo, "force"));

		if (partition_bucket_count(old) > 0)
			call_protect_bucket_count(call, partition_bucket_count(old));
		report_moved(&reporter, old, NULL);
		if (!call->dry_run)
		{
			const Step *step = call_step(call, STEP_OVERWRITE);

			call_add_change(call, STEP_OVERWRITE,
							restore_partition(call->view, step->staged, old, current), guarded);
		}
	}
	return call_end(call);
}
