/* A fixed number of buckets: a row's bucket follows from the hash of its bucket key. */
#include "write/router/router.h"

#include "table/value/bucket.h"

typedef struct FixedRouter
{
	Router router;
	BucketFunction *function;
	Value *key;
} FixedRouter;

int
stored_bucket_count(const TableView *view, const PartitionState *partition)
{
	const TableSchema *schema = view->schema;
	int count = partition_bucket_count(partition);

	if (count == MIXED_BUCKET_COUNTS)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"cannot write to %s of Paimon table \"%s\": it has files of different bucket counts",
				partition_describe(schema, partition), view->table->name),
			errhint(
				"Stop the jobs that write it, and repair it with paimon.rescale() and force => true."));
	return count;
}

int
fixed_bucket_count(const TableView *view, const PartitionState *partition)
{
	const TableSchema *schema = view->schema;
	int count = stored_bucket_count(view, partition);

	if (count != NO_BUCKET_COUNT && count != schema->bucket_count &&
		schema->partition_keys.count == 0)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("Paimon table \"%s\" has %d buckets, but its option \"bucket\" says %d",
				   view->table->name, count, schema->bucket_count),
			errhint(
				"Rescale it to %d with paimon.rescale(), or set the option to %d with paimon.set_options().",
				schema->bucket_count, count));
	return count != NO_BUCKET_COUNT ? count : schema->bucket_count;
}

static void
route_by_hash(Router *router, const Value *fields, RowKind kind, int stored_bucket)
{
	const FixedRouter *fixed = container_of(router, FixedRouter, router);
	PartitionTarget *target = dispatch_partition(router->dispatch, fields);
	int64 hash =
		bucket_hash(fixed->function, pick_values(fixed->function->keys, fields, fixed->key));

	dispatch_record(router->dispatch, target, bucket_of_hash(hash, target->bucket_count), fields,
					kind);
}

Router *
fixed_router_create(WriteState *state, BucketCounter count_buckets)
{
	FixedRouter *fixed = palloc(sizeof(FixedRouter));

	fixed->router = (Router){dispatch_create(state, count_buckets), route_by_hash};
	fixed->function = bucket_function_require(state->schema);
	fixed->key = palloc(fixed->function->keys.count * sizeof(Value));
	return &fixed->router;
}
