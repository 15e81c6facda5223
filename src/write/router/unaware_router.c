/* An append table without buckets, or an old one with one bucket and no key: all is in bucket 0. */
#include "write/router/router.h"

static void
route_to_first_bucket(Router *router, const Value *fields, RowKind kind, int stored_bucket)
{
	dispatch_record(router->dispatch, dispatch_partition(router->dispatch, fields), 0, fields,
					kind);
}

Router *
unaware_router_create(WriteState *state)
{
	Router *router = palloc(sizeof(Router));

	*router = (Router){dispatch_create(state, fixed_bucket_count), route_to_first_bucket};
	return router;
}
