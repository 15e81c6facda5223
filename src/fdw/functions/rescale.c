/* paimon.rescale(). */
#include "fdw/functions/call.h"

#include "action/refusal.h"
#include "action/rescale/rescale.h"
#include "base/progress.h"
#include "fdw/functions/partition_argument.h"
#include "fdw/functions/partition_result.h"
#include "write/file/missing_indexes.h"

SQL_FUNCTION(paimon_rescale);

static RescaleRequest
rescale_request(FunctionCallInfo fcinfo, const TableSchema *schema)
{
	int readers = named_count(fcinfo, "scan_parallelism");
	int writers = named_count(fcinfo, "sink_parallelism");

	/* Each of our processes both reads and writes. */
	RescaleRequest request = {schema->bucket_count, flag_argument(fcinfo, 3),
							  Max(readers, writers)};

	if (!PG_ARGISNULL(1) || schema->bucket_mode == BUCKETS_POSTPONED)
		request.bucket_count = DatumGetInt32(required_argument(fcinfo, 1, "bucket_num"));
	if (request.bucket_count < 1 || request.bucket_count > MAX_BUCKET_COUNT)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"bucket_num\" is %d, but must be between 1 and %d",
					   request.bucket_count, MAX_BUCKET_COUNT));
	return request;
}

/*
 * The bucket count of a partition that the call leaves alone and Java cannot write; else the
 * table's own.
 */
static int
count_left_behind(const TableView *view, PartitionArray chosen)
{
	PartitionArray all = find_partitions(view, NULL);
	PartitionArray left = {0};
	Map *is_chosen = map_create();

	array_each(partition, chosen)
		map_put(is_chosen, partition->row, partition);
	array_each(partition, all)
		if (map_get(is_chosen, partition->row) == NULL)
			array_push(left, partition);
	return other_bucket_count(left, view->schema->bucket_count);
}

static void
rescale_and_report(Call *call, const PartitionState *partition, RescaleRequest request,
				   OperationSet guarded)
{
	int old_count = partition_bucket_count(partition);
	int64 rows;
	Datum values[4];
	bool nulls[4] = {false, old_count <= 0};

	if (!call->dry_run && needs_rescale(partition, request))
	{
		const Step *step = call_step(call, STEP_OVERWRITE);
		PartitionChange *change = rescale_partition(call->view, step->staged, partition, request);

		call_add_change(call, STEP_OVERWRITE, change, guarded);
		rows = count_bucketed_rows(change->added);
	}
	else
		rows = predict_rescaled_rows(call->view, partition);
	values[0] = partition_jsonb(call->view->schema, partition);
	values[1] = Int32GetDatum(old_count);
	values[2] = Int32GetDatum(request.bucket_count);
	values[3] = Int64GetDatum(rows);
	nulls[3] = rows == UNKNOWN_COUNT;
	call_emit(call, values, nulls);
}

Datum
paimon_rescale(PG_FUNCTION_ARGS)
{
	Call *call = call_begin(fcinfo, ACCESS_MAINTAIN);
	const TableSchema *schema = call->view->schema;
	RescaleRequest request;
	const PartitionChoice *choice;
	PartitionArray partitions;
	OperationSet guarded;
	bool reports_progress;

	refuse(schema_refusal(schema, OP_RESCALE));
	request = rescale_request(fcinfo, schema);
	choice = partition_argument(fcinfo, 2, schema);
	partitions = require_partitions(call->view, choice);
	guarded = check_rescale(call->view, partitions, request);
	array_each(partition, partitions)
		if (needs_rescale(partition, request))
		{
			call_protect_bucket_count(call,
									  choice != NULL && request.bucket_count == schema->bucket_count
										  ? count_left_behind(call->view, partitions)
										  : request.bucket_count);
			if (!call->dry_run)
				warn_of_missing_file_indexes(schema);
			break;
		}

	reports_progress = progress_begin(OPERATION_RESCALE, call->binding->relation);
	array_each(partition, partitions)
		if (needs_rescale(partition, request))
			progress_expect(2 * count_bucketed_rows(partition->files));

	/* A postponed partition may have only pending files, and so no count to change. */
	array_each(partition, partitions)
		if (partition_bucket_count(partition) != NO_BUCKET_COUNT)
			rescale_and_report(call, partition, request, guarded);
	if (reports_progress)
		progress_end();
	return call_end(call);
}
