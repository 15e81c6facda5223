#include "table/catalog/tag.h"

#include "table/catalog/gc_root.h"
#include "table/schema/options.h"

const Origin *
tag_file(const Table *table, const char *name)
{
	if (*string_trim(name) == '\0' || strchr(name, '/') != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid Paimon tag name \"%s\"", name),
				errdetail("A tag's name must not be blank or contain \"/\"."));
	return table_file(table, table->branch_root, "tag", psprintf("tag-%s", name));
}

TableSnapshot *
tag_read(const Table *table, const char *name)
{
	const Origin *origin = tag_file(table, name);
	Bytes text = table_read_settled(table, origin);

	if (text.data == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("Paimon table \"%s\" has no tag \"%s\"", table->name, name));
	return snapshot_parse(text, origin);
}

static void
fail_exists(const Table *table, const char *name)
{
	ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
			errmsg("Paimon table \"%s\" already has a tag \"%s\"", table->name, name));
}

void
tag_check_create(const Table *table, const TableSchema *schema, const char *name)
{
	refuse(refusal_by_options(schema, OP_TAG));
	if (storage_exists(table->catalog.storage, tag_file(table, name)))
		fail_exists(table, name);
}

void
tag_check_delete(const Table *table, const TableSchema *schema, const char *name)
{
	const Storage *storage = table->catalog.storage;
	BranchArray branches = branches_find(table);

	refuse(refusal_by_options(schema, OP_TAG));

	/*
	 * A branch starts with a copy of the tag that it was made from, and shares that tag's files.
	 * Java's expiry on the main branch looks at no other branch, so only the main branch's tag
	 * keeps them.
	 */
	array_each(branch, branches)
		if (strcmp(table->branch_root, table->root) == 0 && strcmp(branch.name, MAIN_BRANCH) != 0 &&
			storage_exists(storage, tag_file(branch.table, name)))
			ereport(
				ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
				errmsg(
					"cannot delete tag \"%s\" of Paimon table \"%s\": branch \"%s\" was made from it",
					name, table->name, branch.name),
				errhint("Delete the branch first."));
}

/* In the forms that Java's Tag has for them: a local date and time as an array, and seconds. */
static void
add_retention(const Table *table, const TableSchema *schema, json_t *tag)
{
	int64 now = table_wall_clock_millis(table);
	CalendarDate today = calendar_date(now / MILLIS_PER_DAY);
	int second = (int) (now % MILLIS_PER_DAY / MILLIS_PER_SECOND);
	int128 nanos = option_nanos(schema, OPTION_TAG_DEFAULT_TIME_RETAINED);

	document_set(tag, "tagCreateTime",
				 document_build("[iiiiii]", (int) today.year, today.month, today.day, second / 3600,
								second / 60 % 60, second % 60));
	document_set(tag, "tagTimeRetained", document_build("f", (double) nanos / NANOS_PER_SECOND));
}

void
tag_create(const Table *table, const TableSchema *schema, const char *name,
		   const TableSnapshot *snapshot, StagedFiles *staged, bool *is_in_doubt)
{
	/* Read again: the snapshot may have expired since it was chosen. */
	const TableSnapshot *current = snapshot_read(table, snapshot->id);
	json_t *tag;

	if (!snapshots_are_same(current, snapshot))
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not tag snapshot " INT64_FORMAT " of Paimon table \"%s\": it is gone",
					   snapshot->id, table->name));
	tag = unconstify(json_t *, current->document);
	if (option_is_set(schema, OPTION_TAG_DEFAULT_TIME_RETAINED))
		add_retention(table, schema, tag);
	if (!storage_publish(table->catalog.storage, tag_file(table, name), document_text(tag, true),
						 is_in_doubt))
		fail_exists(table, name);
	staged_files_add(staged, tag_file(table, name)->path);
	*is_in_doubt = false;
}

void
tag_delete(const Table *table, const char *name)
{
	storage_remove(table->catalog.storage, tag_file(table, name));
}
