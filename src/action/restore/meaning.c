/*
 * While a partition is away, the table can be replaced, or altered in a way that its files would
 * have forbidden. Each function here returns what has changed, or NULL.
 */
#include "action/restore/meaning.h"

#include "table/manifest/lineage.h"
#include "table/schema/options.h"
#include "table/value/bucket.h"
#include "table/value/cast.h"

static const TableOptionId layout_options[] = {
	OPTION_BUCKET_FUNCTION_TYPE, OPTION_DATA_EVOLUTION_ENABLED, OPTION_ROW_TRACKING_ENABLED};

/* These decide which of a key's records count. */
static const TableOptionId merging_options[] = {
	OPTION_AGGREGATION_REMOVE_RECORD_ON_DELETE,
	OPTION_FIELDS_DEFAULT_AGGREGATE_FUNCTION,
	OPTION_IGNORE_DELETE,
	OPTION_PARTIAL_UPDATE_REMOVE_RECORD_ON_DELETE,
	OPTION_PARTIAL_UPDATE_REMOVE_RECORD_ON_SEQUENCE_GROUP,
	OPTION_SEQUENCE_FIELD_SORT_ORDER,
	OPTION_SEQUENCE_SNAPSHOT_ORDERING};

static const char *
describe_option(const char *key)
{
	return psprintf("option \"%s\"", key);
}

static const char *
changed_option(const TableSchema *old, const TableSchema *new, const TableOptionId *ids,
			   size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (option_differs(old, new, ids[i]))
			return describe_option(option_key(new, ids[i]));
	return NULL;
}

/* Keys are stored and hashed in their own types, and never cast. */
static bool
keys_are_same(FieldArray old, FieldArray new)
{
	return fields_have_same_ids(old, new) && fields_have_same_types(old, new);
}

static bool
types_are_same(const DataType *old, const DataType *new)
{
	if (strcmp(old->name, new->name) != 0 || old->members.count != new->members.count)
		return false;
	for (int i = 0; i < old->members.count; i++)
	{
		const TypeMember *before = &old->members.items[i];
		const TypeMember *after = &new->members.items[i];

		if (before->id != after->id || strcmp(before->name, after->name) != 0 ||
			!types_are_same(before->type, after->type))
			return false;
	}
	return true;
}

static bool
columns_are_same(FieldArray old, FieldArray new)
{
	for (int i = 0; i < Min(old.count, new.count); i++)
		if (old.items[i]->id != new.items[i]->id ||
			strcmp(old.items[i]->name, new.items[i]->name) != 0 ||
			!types_are_same(&old.items[i]->type, &new.items[i]->type))
			return false;
	return old.count == new.count;
}

static const char *
changed_columns(Table *table, const TableSchema *old, const TableSchema *new)
{
	if (!columns_are_same(old->fields, new->fields) && lineage_is_broken(table, old->id, new->id))
		return "list of columns";
	array_each(field, new->fields)
	{
		const Field *stored = schema_field_by_id(old, field->id);

		if (!field->type.nullable && (stored == NULL || stored->type.nullable))
			return psprintf("NOT NULL constraint on \"%s\"", field->name);
		if (stored != NULL && !types_are_same(&stored->type, &field->type) &&
			cast_find(&stored->type, &field->type, table->catalog.writer_zone) == NULL)
			return psprintf("type of column \"%s\"", field->name);
	}
	return NULL;
}

static const char *
changed_layout(const TableSchema *old, const TableSchema *new)
{
	if (!keys_are_same(old->primary_keys, new->primary_keys))
		return "primary key";
	if (!keys_are_same(old->partition_keys, new->partition_keys))
		return "partition key";
	if ((old->bucket_count == UNHASHED_BUCKETS) != (new->bucket_count == UNHASHED_BUCKETS))
		return describe_option(option_key(new, OPTION_BUCKET));
	if (new->bucket_count != UNHASHED_BUCKETS && !keys_are_same(bucket_keys(old), bucket_keys(new)))
		return "bucket key";
	if (old->engine != new->engine)
		return "merge engine";
	return changed_option(old, new, layout_options, lengthof(layout_options));
}

/* As ids, so that a rename changes nothing: each group's ordering columns, then the others. */
static const char *
sequence_groups(const TableSchema *schema)
{
	StringArray keys = option_keys_of(schema, OPTION_FIELDS_SEQUENCE_GROUP);
	StringArray groups = {0};
	StringInfo text = makeStringInfo();

	array_each(key, keys)
	{
		FieldArray ordering =
			listed_fields(schema, key, columns_in_key(OPTION_FIELDS_SEQUENCE_GROUP, key));
		FieldArray members = listed_fields(schema, key, stored_option(schema, key));

		array_each(member, members)
		{
			const char *group = psprintf("%d by", member->id);

			array_each(field, ordering)
				group = psprintf("%s %d", group, field->id);
			array_push(groups, group);
		}
	}
	string_array_sort(groups);
	array_each(group, groups)
		appendStringInfo(text, "%s;", group);
	return text->data;
}

/* By field, since a rename changes the keys of these options. */
static const char *
changed_column_merging(const TableSchema *old, const TableSchema *new, TableOptionId id)
{
	array_each(field, new->fields)
	{
		const Field *stored = schema_field_by_id(old, field->id);
		const char *before = stored != NULL ? field_option_string(old, stored, id) : NULL;
		const char *after = field_option_string(new, field, id);

		if (stored != NULL && !strings_are_same(before, after))
			return describe_option(field_option_key(field, id));
	}
	return NULL;
}

static const char *
changed_merging(const TableSchema *old, const TableSchema *new)
{
	const char *change = changed_option(old, new, merging_options, lengthof(merging_options));

	if (!keys_are_same(option_fields(old, OPTION_SEQUENCE_FIELD),
					   option_fields(new, OPTION_SEQUENCE_FIELD)))
		return describe_option(option_key(new, OPTION_SEQUENCE_FIELD));
	if (strcmp(sequence_groups(old), sequence_groups(new)) != 0)
		return "list of sequence groups";
	for (int id = 0; id < TABLE_OPTION_COUNT && change == NULL; id++)
		if ((table_options[id].describes & (STORED_COLUMN_MERGING | STORED_RETRACTIONS)) != 0 &&
			string_starts_with(table_options[id].key, "fields.*.") &&
			id != OPTION_FIELDS_SEQUENCE_GROUP)
			change = changed_column_merging(old, new, (TableOptionId) id);
	return change;
}

/* Is each bucket one sorted run that a compaction has left, with one record for each key? */
static bool
is_fully_compacted(const PartitionState *partition)
{
	Map *firsts = map_create();

	array_each(entry, partition->files)
	{
		Bytes bucket = entry_bucket_key(entry);
		const ManifestEntry *first = map_get(firsts, bucket);

		if (entry->file.level == 0 || entry->file.retraction_count > 0 ||
			(first != NULL && first->file.level != entry->file.level))
			return false;
		map_put(firsts, bucket, entry);
	}
	return true;
}

static bool
has_deletion_vectors(const PartitionState *partition)
{
	array_each(index, partition->indexes)
		if (index->ranges.count > 0)
			return true;
	return false;
}

/*
 * Only the newest file's options are compared: the older files were live, and read rightly, under
 * those.
 */
static const char *
changed_reading(const TableSchema *newest, const TableSchema *schema, const PartitionState *old)
{
	const char *option = describe_option(option_key(schema, OPTION_DELETION_VECTORS_ENABLED));

	if (!schema->deletion_vectors && has_deletion_vectors(old))
		return option;
	if (!schema_has_primary_key(schema) || is_fully_compacted(old))
		return NULL;

	/* With deletion vectors, readers do not merge records, and skip those of level 0. */
	if (schema->deletion_vectors && !newest->deletion_vectors)
		return option;
	return changed_merging(newest, schema);
}

static const char *
find_change(Table *table, const TableSchema *schema, const PartitionState *old)
{
	Map *seen = map_create();
	const TableSchema *newest = NULL;

	array_each(entry, old->files)
	{
		const TableSchema *own = table_schema(table, entry->file.schema_id);
		Bytes id = bytes_of(&own->id, sizeof(own->id));
		const char *change;

		if (newest == NULL || own->id > newest->id)
			newest = own;
		if (own->id == schema->id || map_get(seen, id) != NULL)
			continue;
		map_put(seen, id, own);
		change = changed_columns(table, own, schema);
		if (change == NULL)
			change = changed_layout(own, schema);
		if (change != NULL)
			return change;
	}
	return newest != NULL && newest->id != schema->id ? changed_reading(newest, schema, old) : NULL;
}

void
require_same_meaning(Table *table, const TableSchema *schema, const PartitionState *old)
{
	const char *change = find_change(table, schema, old);

	if (change != NULL)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"cannot restore %s of Paimon table \"%s\": the table's %s has changed since its files were written",
				partition_describe(schema, old), table->name, change),
			errhint(
				"Read its old rows through a foreign table with the option \"snapshot_id\", and insert them."));
}
