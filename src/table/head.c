#include "table/head.h"

#include "base/hash.h"
#include "table/catalog.h"
#include "table/rest/table.h"

#define GUESS_COUNT 256

typedef struct Guess
{
	uint64 table;
	int64 snapshot_id;
	int64 schema_id;
} Guess;

static Guess guesses[GUESS_COUNT];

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
	uint64 hash = hash_of_bytes(bytes_of_string(table->branch_root));
	Guess *guess = &guesses[hash % GUESS_COUNT];
	MemoryContext requests = context_create("Paimon table head");
	MemoryContext caller = MemoryContextSwitchTo(requests);
	const TableSchema *schema;
	int64 schema_id;

	if (path_is_remote(table->root) && table->catalog.methods == &folder_catalog)
		prefetch_head(table, guess->table == hash ? guess : NULL);
	MemoryContextSwitchTo(caller);

	/* The listing, or what a catalog said in finding the table, can be older than the snapshot. */
	*snapshot = snapshot_latest(table);
	schema_id = table->rest != NULL ? table->rest->schema_id : table_latest_schema_id(table);
	if (*snapshot != NULL && (*snapshot)->schema_id > schema_id)
		schema_id = table_latest_schema_id(table);
	schema = table_schema(table, schema_id);

	/* An answer that was not taken must not be found later, when it is stale. */
	MemoryContextDelete(requests);
	*guess = (Guess){hash, *snapshot != NULL ? (*snapshot)->id : NO_ID, schema->id};
	return schema;
}
