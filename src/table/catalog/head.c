#include "table/catalog/head.h"

#include "base/hash.h"

#define GUESS_COUNT 256

typedef struct Guess
{
	uint64 table; /* from hash_of() */
	int64 snapshot_id;
	int64 schema_id;
} Guess;

static Guess guesses[GUESS_COUNT];

static uint64
hash_of(const Table *table)
{
	return hash_of_bytes(bytes_of_string(table->branch_root));
}

/* NULL if there is none. */
static Guess *
guess_for(const Table *table)
{
	Guess *guess = &guesses[hash_of(table) % GUESS_COUNT];

	return guess->table == hash_of(table) ? guess : NULL;
}

static bool
gains_by_guessing(const Table *table)
{
	return table->catalog.methods->head_is_in_files && store_traits(table->root)->is_slow;
}

static void
prefetch_head(const Table *table, const Guess *guess)
{
	const Storage *storage = table->catalog.storage;

	storage_prefetch_list(storage,
						  origin_create(table->name, psprintf("%s/schema", table->branch_root)));
	storage_prefetch(storage, table_schema_file(table, guess != NULL ? guess->schema_id : 0),
					 UNKNOWN_SIZE);
	snapshot_prefetch_latest(table, guess != NULL ? guess->snapshot_id : NO_ID);
}

const TableSchema *
table_read_head(Table *table, const TableSnapshot **snapshot)
{
	MemoryContext requests = context_create("Paimon table head");
	MemoryContext caller = MemoryContextSwitchTo(requests);
	const TableSchema *schema;
	int64 schema_id;

	if (gains_by_guessing(table))
		prefetch_head(table, guess_for(table));
	MemoryContextSwitchTo(caller);

	/*
	 * The table may have been found long ago, if the statement has waited for a lock since. A later
	 * snapshot could be that of another table of the same name, so the catalog is then asked again.
	 * The id can also come from a prefetched listing, and be older than the one that the snapshot
	 * names.
	 */
	*snapshot = snapshot_latest(table);
	schema_id = table_known_schema_id(table, *snapshot != NULL ? (*snapshot)->time_millis : 0);
	if (*snapshot != NULL && (*snapshot)->schema_id > schema_id)
		schema_id = table_latest_schema_id(table);
	schema = table_schema(table, schema_id);

	/* Drop the prefetched replies that were not used, or a later read would take them for fresh. */
	MemoryContextDelete(requests);
	guesses[hash_of(table) % GUESS_COUNT] =
		(Guess){hash_of(table), *snapshot != NULL ? (*snapshot)->id : NO_ID, schema->id};
	return schema;
}

const TableSnapshot *
table_reread_snapshot(const Table *table)
{
	const Guess *guess = guess_for(table);
	MemoryContext requests = context_create("Paimon table head");
	MemoryContext caller = MemoryContextSwitchTo(requests);
	const TableSnapshot *snapshot;

	if (gains_by_guessing(table) && guess != NULL)
		snapshot_prefetch_latest(table, guess->snapshot_id);
	MemoryContextSwitchTo(caller);
	snapshot = snapshot_latest(table);
	MemoryContextDelete(requests);
	return snapshot;
}

void
table_note_commit(const Table *table, int64 snapshot_id)
{
	Guess *guess = guess_for(table);

	if (guess != NULL)
		guess->snapshot_id = snapshot_id;
}
