/*
 * Pins are counted, not owned by the transaction: an executor can be cleaned up after it has ended.
 */
#include "fdw/xact/snapshot_ref.h"

#include "access/xact.h"
#include "storage/lock.h"

#include "base/hash.h"
#include "fdw/foreign/job_guard.h"
#include "table/schema/features.h"

/* Sets our advisory locks apart from those of pg_advisory_lock(), which have 1 or 2. */
#define LOCK_CLASS 0x7061

typedef struct PinUse
{
	Pin *pin;
	bool writes;
} PinUse;

static dlist_head shared_pins = DLIST_STATIC_INIT(shared_pins);

static void
drop_if_unused(Pin *pin)
{
	if (pin->users > 0 || pin->held_by_transaction)
		return;
	if (pin->is_shared)
		dlist_delete(&pin->link);
	MemoryContextDelete(pin->context);
}

static void
release_pin(void *argument)
{
	const PinUse *use = argument;

	if (use->pin == NULL)
		return;
	use->pin->users--;
	use->pin->writers -= use->writes;
	use->pin->held_by_transaction =
		use->pin->is_shared && (use->pin->steps.count > 0 || IsolationUsesXactSnapshot());
	drop_if_unused(use->pin);
}

/* Two servers, or a link, can give one table several paths. */
static const char *
true_location(const Table *table)
{
	const char *location =
		storage_resolve(table->catalog.storage, origin_create(table->name, table->branch_root));

	return location != NULL ? location : table->branch_root;
}

static Pin *
create_pin(const Binding *binding, const char *location, Snapshot statement)
{
	MemoryContext context = context_create("Paimon pin");
	MemoryContext caller = MemoryContextSwitchTo(context);
	Pin *pin = palloc0(sizeof(Pin));

	pin->context = context;
	pin->location = pstrdup(location);
	pin->table = table_copy(binding->table);

	pin->schema = binding_read(binding, pin->table, &pin->snapshot);
	pin->second_branch = binding_second_branch(binding, pin->table, pin->snapshot, pin->schema);
	usage_add(storage_usage(binding->table->catalog.storage),
			  storage_usage(pin->table->catalog.storage));

	pin->addresses = address_book_create();
	pin->guard = guard_create(pin->table, pin->schema, pin->snapshot);
	pin->statement = statement;
	pin->is_shared = !binding_travels(binding);
	MemoryContextSwitchTo(caller);

	MemoryContextSetParent(context, TopMemoryContext);
	if (pin->is_shared)
		dlist_push_head(&shared_pins, &pin->link);
	return pin;
}

static Pin *
find_pin(const char *location, Snapshot statement)
{
	Pin *found = NULL;
	dlist_iter iterator;

	dlist_foreach(iterator, &shared_pins)
	{
		Pin *pin = dlist_container(Pin, link, iterator.cur);

		if (strcmp(pin->location, location) != 0)
			continue;
		if (pin->steps.count > 0 || pin->writers > 0 || IsolationUsesXactSnapshot())
			return pin;
		if (statement != NULL && pin->statement == statement && pin->users > 0)
			found = pin;
	}
	return found;
}

static Pin *
acquire_pin(const Binding *binding, const char *location, Snapshot statement, bool writes)
{
	PinUse *use = palloc0(sizeof(PinUse));
	Pin *pin = binding_travels(binding) ? NULL : find_pin(location, statement);

	on_context_reset(release_pin, use);
	if (pin == NULL)
		pin = create_pin(binding, location, statement);
	*use = (PinUse){pin, writes};
	pin->users++;
	pin->writers += writes;
	if (writes)
		pin->guard->declared = Max(pin->writers > 1 ? pin->guard->declared : JOB_NONE,
								   relation_writers(binding->relation));
	if (!binding->options_only)
		require_readable(pin->schema);
	require_system_table(binding->system_table, pin->schema);
	return pin;
}

Pin *
pin_for_reading(const Binding *binding, Snapshot statement)
{
	return acquire_pin(binding, true_location(binding->table), statement, false);
}

Pin *
pin_for_rehearsal(const Binding *binding)
{
	return acquire_pin(binding, true_location(binding->table), NULL, true);
}

static void
lock_location(const Table *table, const char *location, LOCKMODE mode, bool waits)
{
	uint64 hash = hash_of_bytes(bytes_of_string(location));
	LOCKTAG tag;

	/* With no database in its tag, the lock holds across the cluster. */
	SET_LOCKTAG_ADVISORY(tag, InvalidOid, (uint32) (hash >> 32), (uint32) hash, LOCK_CLASS);
	if (LockAcquire(&tag, mode, false, !waits) == LOCKACQUIRE_NOT_AVAIL)
		ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE),
				errmsg("could not obtain lock on Paimon table \"%s\"", table->name),
				errdetail("Its rows are locked all together."));

	/* What a catalog said of the schema may not have outlasted the wait. */
	table_refresh(table);
}

void
lock_out_writers(const Table *table)
{
	lock_location(table, true_location(table), ExclusiveLock, true);
}

void
lock_all_rows(const Table *table, const PlanRowMark *mark)
{
	lock_location(table, true_location(table),
				  mark->strength <= LCS_FORSHARE ? ShareLock : ExclusiveLock,
				  mark->waitPolicy == LockWaitBlock);
}

Pin *
pin_for_writing(const Binding *binding)
{
	const char *location = true_location(binding->table);
	Pin *pin;

	lock_location(binding->table, location, ExclusiveLock, true);
	pin = acquire_pin(binding, location, NULL, true);

	/* The commit must run under the options of a server that is updatable. */
	if (pin->steps.count == 0 && pin->writers == 1)
	{
		MemoryContext caller = MemoryContextSwitchTo(pin->context);

		pin->guard->table = pin->table = table_copy(binding->table);
		MemoryContextSwitchTo(caller);
	}
	return pin;
}

Pin *
pin_with_steps(void)
{
	dlist_iter iterator;

	dlist_foreach(iterator, &shared_pins)
		if (dlist_container(Pin, link, iterator.cur)->steps.count > 0)
			return dlist_container(Pin, link, iterator.cur);
	return NULL;
}

void
pins_end_transaction(void)
{
	while (!dlist_is_empty(&shared_pins))
	{
		Pin *pin = dlist_container(Pin, link, dlist_pop_head_node(&shared_pins));

		pin->is_shared = pin->held_by_transaction = false;
		drop_if_unused(pin);
	}
}
