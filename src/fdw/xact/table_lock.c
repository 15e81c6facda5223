#include "fdw/xact/table_lock.h"

#include "storage/lock.h"

#include "base/hash.h"
#include "fdw/foreign/statement_tables.h"

/* Sets our advisory locks apart from those of pg_advisory_lock(), which have 1 or 2. */
#define LOCK_CLASS 0x7061

const char *
table_true_location(const Table *table)
{
	const char *location =
		storage_resolve(table->catalog.storage, origin_create(table->name, table->branch_root));

	return location != NULL ? location : table->branch_root;
}

static const char *
lock_table(const Table *table, LOCKMODE mode, bool waits)
{
	const char *location = table_true_location(table);
	uint64 hash = hash_of_bytes(bytes_of_string(location));
	LOCKTAG tag;

	/* With no database in its tag, the lock holds across the cluster. */
	SET_LOCKTAG_ADVISORY(tag, InvalidOid, (uint32) (hash >> 32), (uint32) hash, LOCK_CLASS);
	if (LockAcquire(&tag, mode, false, true) == LOCKACQUIRE_NOT_AVAIL)
	{
		if (!waits)
			ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE),
					errmsg("could not obtain lock on Paimon table \"%s\"", table->name),
					errdetail("Its rows are locked all together."));
		(void) LockAcquire(&tag, mode, false, false);
		statement_forget_tables();
	}

	/* The lock's last owner may have altered the table since the catalog described it. */
	table_refresh(table);
	return location;
}

const char *
lock_out_writers(const Table *table)
{
	return lock_table(table, ExclusiveLock, true);
}

void
lock_all_rows(const Table *table, const PlanRowMark *mark)
{
	lock_table(table, mark->strength <= LCS_FORSHARE ? ShareLock : ExclusiveLock,
			   mark->waitPolicy == LockWaitBlock);
}
