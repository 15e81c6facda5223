#include "table/holder.h"

#include "table/options.h"
#include "table/rest/holders.h"

#define CHANGELOG_PREFIX "changelog-"

/* With tag.create-success-file, tag/ has a folder that is named like a tag. */
#define SUCCESS_FOLDER "success-file"

void
require_holders_in_files(const Table *table)
{
	if (table->rest != NULL)
		rest_require_holders_in_files(table);
}

StringArray
branch_names(const Table *table)
{
	StringArray others = table_list_names(table, table->root, "branch", "branch-");
	StringArray names = {0};

	array_push(names, MAIN_BRANCH);
	array_each(name, others)
		array_push(names, name);
	return names;
}

static const Origin *
listed_tag_file(const Table *table, const char *name)
{
	return table_file(table, table->branch_root, "tag", psprintf("tag-%s", name));
}

StringArray
tag_names(const Table *table)
{
	StringArray listed = table_list_names(table, table->branch_root, "tag", "tag-");
	StringArray names = {0};

	array_each(name, listed)
		if (strcmp(name, SUCCESS_FOLDER) != 0 ||
			!storage_has_folder(table->catalog.storage, listed_tag_file(table, name)))
			array_push(names, name);
	return names;
}

static const Origin *
changelog_file(const Table *table, int64 id)
{
	return table_file(table, table->branch_root, "changelog",
					  psprintf(CHANGELOG_PREFIX INT64_FORMAT, id));
}

static void
list_changelogs(HolderArray *holders, Table *table, const char *branch)
{
	IntegerArray ids = table_list_ids(table, "changelog", CHANGELOG_PREFIX);
	bool needs_data =
		ids.count > 0 && !produces_changelog(table_schema(table, table_latest_schema_id(table)));

	array_each(id, ids)
		array_push(*holders, (Holder){HOLDER_CHANGELOG, branch, psprintf(INT64_FORMAT, id), id,
									  changelog_file(table, id), needs_data});
}

/* Changelogs are made from snapshots, so they are listed later: a move cannot then be missed. */
static void
list_branch(HolderArray *holders, Table *table, const char *branch)
{
	IntegerArray ids = snapshot_ids(table);
	StringArray tags = tag_names(table);

	list_changelogs(holders, table, branch);
	array_each(id, ids)
		array_push(*holders, (Holder){HOLDER_SNAPSHOT, branch, psprintf(INT64_FORMAT, id), id,
									  snapshot_file(table, id), true});
	array_each(name, tags)
		array_push(*holders,
				   (Holder){HOLDER_TAG, branch, name, NO_ID, listed_tag_file(table, name), true});
}

HolderArray
holders_list(const Table *table)
{
	StringArray names = branch_names(table);
	HolderArray holders = {0};

	array_each(name, names)
	{
		Table *branch = table_on_branch(table, name);

		list_branch(&holders, branch,
					strcmp(branch->branch_root, table->branch_root) == 0 ? NULL : name);
	}
	return holders;
}

const char *
holder_describe(const Holder *holder)
{
	const char *text =
		holder->kind == HOLDER_TAG
			? psprintf("tag \"%s\"", holder->name)
			: psprintf("%s %s", holder->kind == HOLDER_SNAPSHOT ? "snapshot" : "changelog",
					   holder->name);

	return holder->branch == NULL ? text : psprintf("%s of branch \"%s\"", text, holder->branch);
}

void
changelog_preserve(const Table *table, int64 id, Bytes snapshot_text)
{
	bool visible;

	/* A call that was cut short may have left one. */
	if (!storage_publish(table->catalog.storage, changelog_file(table, id), snapshot_text,
						 &visible))
		storage_replace(table->catalog.storage, changelog_file(table, id), snapshot_text);
	storage_replace(table->catalog.storage,
					table_file(table, table->branch_root, "changelog", "LATEST"),
					bytes_of_string(psprintf(INT64_FORMAT, id)));
}
