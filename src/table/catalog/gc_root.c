#include "table/catalog/gc_root.h"

#include "table/schema/options.h"

#define CHANGELOG_PREFIX "changelog-"

/* The folder tag/tag-success-file is named like a tag (Java: SuccessFileTagCallback). */
#define SUCCESS_FOLDER "success-file"

void
require_gc_roots_in_files(const Table *table)
{
	if (table->catalog.methods->require_gc_roots_in_files != NULL)
		table->catalog.methods->require_gc_roots_in_files(table);
}

StringArray
branch_names(const Table *table)
{
	StringArray others = table_list_names(table, table->root, "branch", "branch-");
	StringArray names = {0};

	array_push(names, MAIN_BRANCH);
	array_push_all(names, others);
	return names;
}

typedef struct BranchSearch
{
	const char *prefix; /* of a branch's folder */
	StringArray names;
} BranchSearch;

/* Takes the branch's name from a path such as <name>/snapshot/snapshot-1. */
static void
note_branch(const StoredFile *file, void *argument)
{
	BranchSearch *search = argument;
	const char *rest;

	if (!string_starts_with(file->path, search->prefix))
		return;
	rest = file->path + strlen(search->prefix);
	for (const char *end = rest; (end = strchr(end, '/')) != NULL; end++)
		if (string_starts_with(end, "/snapshot/" SNAPSHOT_PREFIX) ||
			string_starts_with(end, "/tag/tag-") ||
			string_starts_with(end, "/changelog/" CHANGELOG_PREFIX))
		{
			char *name = pnstrdup(rest, end - rest);

			if (string_array_find(search->names, name) < 0)
				array_push(search->names, name);
			else
				pfree(name);
		}
}

/*
 * Java allows a slash in a branch's name (BranchManager.validateBranch). Such a branch lies in
 * nested folders, which only a walk finds. Java does not list it either, but does read and write
 * it.
 */
BranchArray
branches_find(const Table *table)
{
	BranchSearch search = {psprintf("%s/branch/branch-", table->root), branch_names(table)};
	BranchArray branches = {0};

	if (search.names.count > 1)
		storage_walk(table->catalog.storage,
					 origin_create(table->name, psprintf("%s/branch", table->root)), note_branch,
					 &search);
	array_each(name, search.names)
	{
		bool has_slash = strchr(name, '/') != NULL;
		Branch branch = {name, table_on_branch(table, has_slash ? MAIN_BRANCH : name)};

		if (has_slash)
			branch.table->branch_root = psprintf("%s%s", search.prefix, name);
		array_push(branches, branch);
	}
	return branches;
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
list_changelogs(GcRootArray *roots, Table *table, const char *branch)
{
	IntegerArray ids = table_list_ids(table, "changelog", CHANGELOG_PREFIX);
	bool needs_data =
		ids.count > 0 && !produces_changelog(table_schema(table, table_latest_schema_id(table)));

	array_each(id, ids)
		array_push(*roots, (GcRoot){GC_ROOT_CHANGELOG, branch, psprintf(INT64_FORMAT, id), id,
									changelog_file(table, id), needs_data});
}

/*
 * Expiry turns a snapshot into a changelog. Snapshots are therefore listed first: one that is
 * turned meanwhile is then seen twice, and never missed.
 */
static void
list_branch(GcRootArray *roots, Table *table, const char *branch)
{
	IntegerArray ids = snapshot_ids(table);
	StringArray tags = tag_names(table);

	list_changelogs(roots, table, branch);
	array_each(id, ids)
		array_push(*roots, (GcRoot){GC_ROOT_SNAPSHOT, branch, psprintf(INT64_FORMAT, id), id,
									snapshot_file(table, id), true});
	array_each(name, tags)
		array_push(*roots,
				   (GcRoot){GC_ROOT_TAG, branch, name, NO_ID, listed_tag_file(table, name), true});
}

GcRootArray
gc_roots_list(const Table *table)
{
	BranchArray branches = branches_find(table);
	GcRootArray roots = {0};

	array_each(branch, branches)
		list_branch(&roots, branch.table,
					strcmp(branch.table->branch_root, table->branch_root) == 0 ? NULL
																			   : branch.name);
	return roots;
}

const char *
gc_root_describe(const GcRoot *root)
{
	const char *text =
		root->kind == GC_ROOT_TAG
			? psprintf("tag \"%s\"", root->name)
			: psprintf("%s %s", root->kind == GC_ROOT_SNAPSHOT ? "snapshot" : "changelog",
					   root->name);

	return root->branch == NULL ? text : psprintf("%s of branch \"%s\"", text, root->branch);
}

void
changelog_preserve(const Table *table, int64 id, Bytes snapshot_text)
{
	bool visible;

	/* An earlier expiry that was cut short may have left this file. */
	if (!storage_publish(table->catalog.storage, changelog_file(table, id), snapshot_text,
						 &visible))
		storage_replace(table->catalog.storage, changelog_file(table, id), snapshot_text);
	storage_replace(table->catalog.storage,
					table_file(table, table->branch_root, "changelog", "LATEST"),
					bytes_of_string(psprintf(INT64_FORMAT, id)));
}
