#include "fdw/foreign/statement_tables.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "optimizer/planner.h"
#include "utils/inval.h"
#include "utils/syscache.h"

#include "base/list.h"
#include "base/map.h"
#include "fdw/foreign/privileges.h"
#include "fdw/foreign/server.h"

typedef struct HeldTable
{
	dlist_node link;
	SubTransactionId subtransaction; /* a failed cursor keeps its memory after that has ended */
	Bytes key;
	const Table *table; /* NULL once a server or user mapping has changed */
} HeldTable;

static dlist_head held_tables = DLIST_STATIC_INIT(held_tables);

/* Both are NULL if nothing is kept. An abort between planning and execution deletes the context. */
static MemoryContext kept_context;
static Map *kept_tables;

/* Is the planner or ExecutorStart() on the stack? */
static bool is_starting;

/* The start of the statement that installed the hooks, until one of them runs. */
static TimestampTz unhooked_statement;

static planner_hook_type previous_planner;
static ExecutorStart_hook_type previous_start;

static void
note_context_gone(void *unused)
{
	kept_context = NULL;
	kept_tables = NULL;
}

void
statement_forget_tables(void)
{
	if (kept_context != NULL)
		MemoryContextDelete(kept_context);
}

/* A Table holds its server's options and its user's keys. */
static void
forget_on_invalidation(Datum unused, int cache, uint32 hash)
{
	dlist_iter iterator;

	dlist_foreach(iterator, &held_tables)
		dlist_container(HeldTable, link, iterator.cur)->table = NULL;
	statement_forget_tables();
}

static PlannedStmt *
plan_statement(Query *query, const char *text, int cursor_options, ParamListInfo parameters)
{
	bool was_starting = is_starting;
	PlannedStmt *plan;

	/* The last statement that was planned may never have been run. */
	statement_forget_tables();
	unhooked_statement = 0;
	is_starting = true;
	PG_TRY();
	{
		plan = (previous_planner != NULL ? previous_planner : standard_planner)(
			query, text, cursor_options, parameters);
	}
	PG_FINALLY();
	{
		is_starting = was_starting;
	}
	PG_END_TRY();
	return plan;
}

static void
start_executor(QueryDesc *query, int flags)
{
	bool was_starting = is_starting;

	unhooked_statement = 0;
	is_starting = true;
	PG_TRY();
	{
		(previous_start != NULL ? previous_start : standard_ExecutorStart)(query, flags);
	}
	PG_FINALLY();
	{
		is_starting = was_starting;
		statement_forget_tables();
	}
	PG_END_TRY();
}

/*
 * A session's first table is mostly opened by a planner that began before this library was loaded.
 * No hook has seen that statement begin, so it is told from later ones by its timestamp.
 */
static void
install_hooks_once(void)
{
	static bool are_installed;

	if (are_installed)
		return;
	CacheRegisterSyscacheCallback(FOREIGNSERVEROID, forget_on_invalidation, 0);
	CacheRegisterSyscacheCallback(USERMAPPINGOID, forget_on_invalidation, 0);
	previous_planner = planner_hook;
	planner_hook = plan_statement;
	previous_start = ExecutorStart_hook;
	ExecutorStart_hook = start_executor;
	unhooked_statement = GetCurrentStatementStartTimestamp();
	are_installed = true;
}

static Bytes
key_of(const SoughtTable *sought)
{
	StringInfo key = makeStringInfo();

	append_zigzag(key, sought->server);
	append_zigzag(key, sought->user);
	append_string(key, sought->database);
	append_string(key, sought->name);
	if (sought->branch != NULL)
		append_string(key, sought->branch);
	return bytes_of_buffer(key);
}

static void
keep_table(Bytes key, const Table *table)
{
	MemoryContext caller = CurrentMemoryContext;

	if (kept_tables == NULL)
	{
		MemoryContextSwitchTo(AllocSetContextCreate(
			CurTransactionContext, "Paimon tables of a statement", ALLOCSET_DEFAULT_SIZES));
		on_context_reset(note_context_gone, NULL);
		kept_tables = map_create();
		kept_context = CurrentMemoryContext;
	}
	MemoryContextSwitchTo(kept_context);
	map_put(kept_tables, bytes_copy(key), table_copy(table));
	MemoryContextSwitchTo(caller);
}

static void
release_table(void *argument)
{
	dlist_delete(&((HeldTable *) argument)->link);
}

void
statement_hold_table(const SoughtTable *sought, const Table *table)
{
	HeldTable *held = palloc(sizeof(HeldTable));

	*held = (HeldTable){.subtransaction = GetCurrentSubTransactionId(),
						.key = key_of(sought),
						.table = table_copy(table)};
	on_context_reset(release_table, held);
	dlist_push_head(&held_tables, &held->link);

	/* A function runs, so the statement is past its start. */
	unhooked_statement = 0;
}

static const Table *
find_held(Bytes key)
{
	dlist_iter iterator;

	dlist_foreach(iterator, &held_tables)
	{
		const HeldTable *held = dlist_container(HeldTable, link, iterator.cur);

		if (bytes_equal(held->key, key) && SubTransactionIsActive(held->subtransaction))
			return held->table;
	}
	return NULL;
}

static Table *
ask_catalog(const SoughtTable *sought)
{
	Catalog catalog = server_catalog(GetForeignServer(sought->server), sought->user);

	return table_find(&catalog, sought->database, sought->name, sought->branch);
}

Table *
statement_find_table(const SoughtTable *sought)
{
	Bytes key = key_of(sought);
	const Table *known = find_held(key);
	bool keeps;
	Table *table;

	install_hooks_once();
	keeps = is_starting || unhooked_statement == GetCurrentStatementStartTimestamp();
	if (known == NULL && keeps && kept_tables != NULL)
		known = map_get(kept_tables, key);
	if (known != NULL)
	{
		require_foreign_tables_unrestricted();
		return table_copy(known);
	}
	table = ask_catalog(sought);
	if (keeps)
		keep_table(key, table);
	return table;
}
