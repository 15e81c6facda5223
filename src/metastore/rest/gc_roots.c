#include "metastore/rest/gc_roots.h"

#include "table/catalog/consumer.h"
#include "table/catalog/gc_root.h"

static void
fail_disagreement(const Table *table, const char *subject)
{
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg(
			"cannot remove files of Paimon table \"%s\": its REST catalog and its files disagree about %s",
			table->name, subject),
		errhint("If that has just changed, call again. Otherwise leave this to the catalog."));
}

static void
require_among(const Table *table, const char *kind, StringArray names, StringArray others)
{
	Map *known = map_create();

	array_each(other, others)
		map_put(known, bytes_of_string(other), other);
	array_each(name, names)
		if (map_get(known, bytes_of_string(name)) == NULL)
			fail_disagreement(table, psprintf("%s \"%s\"", kind, name));
}

static StringArray
ask_for_names(const Table *table, const char *kinds, const char *member)
{
	return rest_list(rest_client(table),
					 (RestListing){rest_table_path(table, psprintf("/%s", kinds)), kinds, member,
								   .is_optional = true});
}

/* The files are listed first, so that a commit in between is no disagreement. */
static void
require_same_head(const Table *branch, const char *name)
{
	int64 last_id = table_last_id(branch, "snapshot", SNAPSHOT_PREFIX);
	const TableSnapshot *latest = snapshot_latest(branch);

	if (latest == NULL ? last_id != NO_ID
					   : latest->id < last_id ||
							 !snapshots_are_same(latest, snapshot_read(branch, latest->id)))
		fail_disagreement(branch, psprintf("the latest snapshot of branch \"%s\"", name));
}

static void
check_branch(const Table *branch, const char *name)
{
	StringArray tags = ask_for_names(branch, "tags", NULL);
	StringArray consumers = ask_for_names(branch, "consumers", "consumerId");

	require_among(branch, "tag", tags,
				  table_list_names(branch, branch->branch_root, "tag", "tag-"));
	require_among(branch, "consumer", consumers, consumer_names(branch));
	if (table_latest_schema_id(branch) == NO_ID)
		fail_disagreement(branch, psprintf("branch \"%s\"", name));
	require_same_head(branch, name);
}

void
rest_require_gc_roots_in_files(const Table *table)
{
	StringArray listed;
	StringArray folders;

	if (rest_table_state(table)->is_external)
		return;
	listed = ask_for_names(table_on_branch(table, MAIN_BRANCH), "branches", NULL);
	folders = branch_names(table);
	require_among(table, "branch", listed, folders);
	array_each(name, folders)
		check_branch(table_on_branch(table, name), name);
}
