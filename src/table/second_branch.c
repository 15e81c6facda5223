#include "table/second_branch.h"

#include "table/schema/options.h"

#define FIRST_SNAPSHOT_ID 1

/* Branches number their snapshots apart, so an id is translated by its time. */
static const TableSnapshot *
matching_snapshot(const Table *branch, TimeTravel travel, const TableSnapshot *own)
{
	const TableSnapshot *snapshot;

	if (travel.kind != TRAVEL_TO_SNAPSHOT)
		return travel_snapshot(branch, travel);
	snapshot = snapshot_as_of(branch, own->time_millis);
	return snapshot != NULL ? snapshot : snapshot_require(branch, FIRST_SNAPSHOT_ID);
}

const SecondBranch *
second_branch_find(Table *table, TimeTravel travel, const TableSnapshot *snapshot,
				   const TableSchema *schema)
{
	/* As in Java, today's options apply to the past too. */
	const TableSchema *latest =
		travel.kind == TRAVEL_NONE ? schema : table_schema(table, table_latest_schema_id(table));
	const char *fallback = option_string(latest, OPTION_SCAN_FALLBACK_BRANCH);
	const char *name =
		fallback != NULL ? fallback : option_string(latest, OPTION_SCAN_PRIMARY_BRANCH);
	Table *other = name != NULL && is_plain_file_name(name) ? table_on_branch(table, name) : NULL;
	SecondBranch *branch;

	/* Java too reads on without a branch that is missing. */
	if (other == NULL || table_latest_schema_id(other) == NO_ID)
		return NULL;
	other->name = psprintf("%s$branch_%s", table->name, name);
	branch = palloc(sizeof(SecondBranch));
	branch->name = name;
	branch->is_primary = fallback == NULL;
	branch->snapshot = matching_snapshot(other, travel, snapshot);
	branch->schema = travel_schema(other, travel, branch->snapshot);
	return branch;
}

void
view_add_second_branch(TableView *view, const SecondBranch *branch)
{
	TableView *second;

	if (branch == NULL)
		return;
	second = palloc(sizeof(TableView));
	*second = (TableView){.table = table_on_branch(view->table, branch->name),
						  .schema = branch->schema,
						  .snapshot = branch->snapshot,
						  .addresses = address_book_create()};
	view->second_branch = second;
	view->second_is_primary = branch->is_primary;
}
