#include "fdw/xact/snapshot_ref.h"

#include "access/xact.h"

#include "fdw/foreign/job_guard.h"
#include "fdw/xact/table_lock.h"
#include "table/schema/features.h"

typedef struct RefHold
{
	SnapshotRef *ref; /* NULL if an error came first */
	SnapshotUse use;
} RefHold;

static dlist_head shared_refs = DLIST_STATIC_INIT(shared_refs);

static bool
is_being_changed(const SnapshotRef *ref)
{
	return ref->users[USE_WRITE] > 0 || ref->users[USE_WRITE_SET] > 0;
}

/* It is counted, not owned by the transaction, since an executor can be cleaned up later. */
static void
drop_if_unused(SnapshotRef *ref)
{
	if (ref->users[USE_READ] > 0 || is_being_changed(ref) ||
		(ref->is_shared && IsolationUsesXactSnapshot()))
		return;
	if (ref->is_shared)
		dlist_delete(&ref->link);
	MemoryContextDelete(ref->context);
}

static void
release(void *argument)
{
	const RefHold *hold = argument;

	if (hold->ref == NULL)
		return;
	hold->ref->users[hold->use]--;
	drop_if_unused(hold->ref);
}

/* In two halves, so that nothing can fail between making a reference and holding it. */
static RefHold *
reserve_hold(void)
{
	RefHold *hold = palloc0(sizeof(RefHold));

	on_context_reset(release, hold);
	return hold;
}

static void
take_hold(RefHold *hold, SnapshotRef *ref, SnapshotUse use)
{
	*hold = (RefHold){ref, use};
	ref->users[use]++;
}

void
snapshot_ref_retain(SnapshotRef *ref, SnapshotUse use)
{
	take_hold(reserve_hold(), ref, use);
}

static SnapshotRef *
create_ref(const Binding *binding, const char *location, Snapshot statement)
{
	MemoryContext context = context_create("Paimon snapshot");
	MemoryContext caller = MemoryContextSwitchTo(context);
	SnapshotRef *ref = palloc0(sizeof(SnapshotRef));

	ref->context = context;
	ref->location = pstrdup(location);
	ref->table = table_copy(binding->table);

	ref->schema = binding_read(binding, ref->table, &ref->snapshot);
	ref->second_branch = binding_second_branch(binding, ref->table, ref->snapshot, ref->schema);

	/* EXPLAIN counts these requests as the scan's. */
	usage_add(storage_usage(binding->table->catalog.storage),
			  storage_usage(ref->table->catalog.storage));

	ref->addresses = address_book_create();
	ref->guard = guard_create(ref->table, ref->schema, ref->snapshot);
	ref->statement = statement;
	ref->is_shared = !binding_travels(binding);
	MemoryContextSwitchTo(caller);

	MemoryContextSetParent(context, TopMemoryContext);
	if (ref->is_shared)
		dlist_push_head(&shared_refs, &ref->link);
	return ref;
}

static SnapshotRef *
find_shared(const char *location, Snapshot statement)
{
	SnapshotRef *found = NULL;
	dlist_iter iterator;

	dlist_foreach(iterator, &shared_refs)
	{
		SnapshotRef *ref = dlist_container(SnapshotRef, link, iterator.cur);

		if (strcmp(ref->location, location) != 0)
			continue;
		if (is_being_changed(ref) || IsolationUsesXactSnapshot())
			return ref;
		if (statement != NULL && ref->statement == statement)
			found = ref;
	}
	return found;
}

static SnapshotRef *
acquire(const Binding *binding, const char *location, Snapshot statement, SnapshotUse use)
{
	RefHold *hold = reserve_hold();
	SnapshotRef *ref = binding_travels(binding) ? NULL : find_shared(location, statement);

	if (ref == NULL)
		ref = create_ref(binding, location, statement);
	take_hold(hold, ref, use);

	/* A transaction's writers may come through foreign tables that declare different jobs. */
	if (use == USE_WRITE)
		ref->guard->declared = Max(
			ref->users[USE_WRITE] + ref->users[USE_WRITE_SET] > 1 ? ref->guard->declared : JOB_NONE,
			relation_writers(binding->relation));
	if (!binding->options_only)
		require_readable(ref->schema);
	require_system_table(binding->system_table, ref->schema);
	return ref;
}

SnapshotRef *
snapshot_ref_for_reading(const Binding *binding, Snapshot statement)
{
	return acquire(binding, table_true_location(binding->table), statement, USE_READ);
}

SnapshotRef *
snapshot_ref_for_dry_run(const Binding *binding)
{
	return acquire(binding, table_true_location(binding->table), NULL, USE_WRITE);
}

static void
adopt_table(SnapshotRef *ref, const Table *table)
{
	MemoryContext caller = MemoryContextSwitchTo(ref->context);

	ref->guard->table = ref->table = table_copy(table);
	MemoryContextSwitchTo(caller);
}

SnapshotRef *
snapshot_ref_for_writing(const Binding *binding)
{
	const char *location = lock_out_writers(binding->table);
	SnapshotRef *ref = acquire(binding, location, NULL, USE_WRITE);

	/* A reader may have taken it through a read-only server. The commit needs the writer's keys. */
	if (ref->users[USE_WRITE_SET] == 0 && ref->users[USE_WRITE] == 1)
		adopt_table(ref, binding->table);
	return ref;
}

void
snapshot_ref_for_new_table(const Binding *binding)
{
	SnapshotRef *ref = snapshot_ref_for_writing(binding);

	/* Under REPEATABLE READ, it can be that of a namesake that a savepoint took back. */
	if (ref->snapshot == NULL && ref->users[USE_WRITE_SET] == 0)
	{
		adopt_table(ref, binding->table);
		ref->guard->schema = ref->schema =
			table_schema(ref->table, table_latest_schema_id(ref->table));
	}
}

void
snapshot_refs_end_transaction(void)
{
	while (!dlist_is_empty(&shared_refs))
	{
		SnapshotRef *ref = dlist_container(SnapshotRef, link, dlist_pop_head_node(&shared_refs));

		ref->is_shared = false;
		drop_if_unused(ref);
	}
}
