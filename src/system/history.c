#include "system/history.h"

#include "table/catalog/consumer.h"
#include "table/catalog/gc_root.h"
#include "table/catalog/tag.h"
#include "table/schema/options.h"
#include "table/value/value_text.h"

/* Java shows these instants as timestamps without a zone, in its own zone. */
static void
add_wall_clock(ListingRow *row, const Table *table, int64 instant)
{
	row_add_integer(
		row, (int64) ((int128) instant + zone_offset_millis(table->catalog.writer_zone, instant)));
}

static ItemArray
items_of_ids(IntegerArray ids)
{
	ItemArray items = {0};

	for (int i = 0; i < ids.count; i++)
		array_push(items, &ids.items[i]);
	return items;
}

static ItemArray
items_of_names(StringArray names)
{
	ItemArray items = {0};

	array_push_all(items, names);
	return items;
}

static const ListingColumn snapshot_columns[] = {
	{"snapshot_id", "BIGINT NOT NULL"},
	{"schema_id", "BIGINT NOT NULL"},
	{"commit_user", "STRING NOT NULL"},
	{"commit_identifier", "BIGINT NOT NULL"},
	{"commit_kind", "STRING NOT NULL"},
	{"commit_time", "TIMESTAMP(3) NOT NULL"},
	{"base_manifest_list", "STRING NOT NULL"},
	{"delta_manifest_list", "STRING NOT NULL"},
	{"changelog_manifest_list", "STRING"},
	{"total_record_count", "BIGINT"},
	{"delta_record_count", "BIGINT"},
	{"changelog_record_count", "BIGINT"},
	{"watermark", "BIGINT"},
	{"next_row_id", "BIGINT"},
	{"operation", "STRING"},
	{"writer_version", "STRING"},
	{NULL, NULL},
};

static ItemArray
list_snapshots(const TableView *view)
{
	return items_of_ids(snapshot_ids(view->table));
}

/* Reads the snapshot's JSON, since TableSnapshot cannot tell an absent member from its default. */
static void
add_stored_integer(ListingRow *row, const TableSnapshot *snapshot, const char *key)
{
	const json_t *member = json_object_get(snapshot->document, key);

	array_push(*row, json_is_integer(member) ? (Value){.integer = json_integer_value(member)}
											 : NULL_VALUE);
}

static void
describe_snapshot(const TableView *view, const void *id, ListingRow *row)
{
	const TableSnapshot *snapshot = snapshot_read(view->table, *(const int64 *) id);

	if (snapshot == NULL)
		return;
	row_add_integer(row, snapshot->id);
	row_add_integer(row, snapshot->schema_id);
	row_add_string(row, snapshot->commit_user);
	add_stored_integer(row, snapshot, "commitIdentifier");
	row_add_string(row, snapshot->commit_kind);
	add_wall_clock(row, view->table, snapshot->time_millis);
	row_add_string(row, snapshot->base.name);
	row_add_string(row, snapshot->delta.name);
	row_add_string(row, snapshot->changelog.name);
	row_add_integer(row, snapshot->total_records);
	row_add_integer(row, snapshot->delta_records);
	row_add_integer(row, snapshot->changelog_records);
	add_stored_integer(row, snapshot, "watermark");
	add_stored_integer(row, snapshot, "nextRowId");
	row_add_string(row, snapshot->operation);
	row_add_string(row, json_string_value(json_object_get(snapshot->document, "writerVersion")));
}

const Listing snapshot_listing = {snapshot_columns, list_snapshots, describe_snapshot};

static const ListingColumn schema_columns[] = {
	{"schema_id", "BIGINT NOT NULL"},		  {"fields", "STRING NOT NULL"},
	{"partition_keys", "STRING NOT NULL"},	  {"primary_keys", "STRING NOT NULL"},
	{"options", "STRING NOT NULL"},			  {"comment", "STRING"},
	{"update_time", "TIMESTAMP(3) NOT NULL"}, {NULL, NULL},
};

static ItemArray
list_schemas(const TableView *view)
{
	return items_of_ids(table_list_ids(view->table, "schema", "schema-"));
}

static void
describe_schema(const TableView *view, const void *id, ListingRow *row)
{
	static const char *const parts[] = {"fields", "partitionKeys", "primaryKeys", "options"};
	const TableSchema *schema = table_schema(view->table, *(const int64 *) id);

	row_add_integer(row, schema->id);
	for (size_t i = 0; i < lengthof(parts); i++)
		row_add_bytes(row, document_text(json_object_get(schema->document, parts[i]), false));
	row_add_string(row, member_remark_or_null(schema->document, "comment", schema->origin));
	add_wall_clock(row, view->table,
				   member_integer_or(schema->document, "timeMillis", 0, schema->origin));
}

const Listing schema_listing = {schema_columns, list_schemas, describe_schema};

static const ListingColumn option_columns[] = {
	{"key", "STRING NOT NULL"},
	{"value", "STRING NOT NULL"},
	{NULL, NULL},
};

typedef struct OptionItem
{
	const char *key;
	const char *value;
} OptionItem;

static ItemArray
list_options(const TableView *view)
{
	const TableSchema *schema = table_schema(view->table, table_latest_schema_id(view->table));
	StringArray keys = option_keys(schema);
	OptionItem *options = palloc(keys.count * sizeof(OptionItem));
	ItemArray items = {0};

	for (int i = 0; i < keys.count; i++)
	{
		options[i] = (OptionItem){keys.items[i], stored_option(schema, keys.items[i])};
		array_push(items, &options[i]);
	}
	return items;
}

static void
describe_option(const TableView *view, const void *item, ListingRow *row)
{
	const OptionItem *option = item;

	row_add_string(row, option->key);
	row_add_string(row, option->value);
}

const Listing option_listing = {option_columns, list_options, describe_option};

static const ListingColumn tag_columns[] = {
	{"tag_name", "STRING NOT NULL"},  {"snapshot_id", "BIGINT NOT NULL"},
	{"schema_id", "BIGINT NOT NULL"}, {"commit_time", "TIMESTAMP(3) NOT NULL"},
	{"record_count", "BIGINT"},		  {"create_time", "TIMESTAMP(3)"},
	{"time_retained", "STRING"},	  {NULL, NULL},
};

static ItemArray
list_tags(const TableView *view)
{
	return items_of_names(tag_names(view->table));
}

/*
 * A Java LocalDateTime in JSON: [year, month, day, hour, minute, second, nanosecond], without the
 * zeros at its end.
 */
static int64
millis_of_parts(const json_t *parts, const Origin *origin)
{
	static const int64 limits[] = {9999, 12, 31, 23, 59, 59, NANOS_PER_SECOND - 1};
	int64 part[lengthof(limits)];

	if (!json_is_array(parts))
		return NULL_INTEGER;
	for (size_t i = 0; i < lengthof(limits); i++)
	{
		part[i] = json_integer_value(json_array_get(parts, i));
		if (part[i] < 0 || part[i] > limits[i])
			fail_damaged(origin, "its time of creation is invalid");
	}
	return calendar_epoch_day((CalendarDate){part[0], (int) part[1], (int) part[2]}) *
			   MILLIS_PER_DAY +
		   ((part[3] * 60 + part[4]) * 60 + part[5]) * MILLIS_PER_SECOND +
		   part[6] / NANOS_PER_MILLI;
}

/* As Java prints a Duration: PT36H, PT1M0.5S. */
static const char *
duration_text(const json_t *json, const Origin *origin)
{
	double seconds = json_number_value(json);
	StringInfo text = makeStringInfo();
	int64 whole, nanos;

	if (!json_is_number(json))
		return NULL;
	if (seconds < 0 || seconds >= (double) PG_INT64_MAX)
		fail_damaged(origin, "its time of retention is invalid");
	whole = (int64) seconds;

	/* A double has too few digits for the nanoseconds of a long time. */
	nanos = whole % 60 * NANOS_PER_SECOND + llround((seconds - (double) whole) * 1e6) * 1000;
	appendStringInfoString(text, "PT");
	if (whole >= 3600)
		appendStringInfo(text, INT64_FORMAT "H", whole / 3600);
	if (whole / 60 % 60 > 0)
		appendStringInfo(text, INT64_FORMAT "M", whole / 60 % 60);
	if (nanos > 0 || whole == 0)
	{
		int scale = 9;

		for (; scale > 0 && nanos % 10 == 0; scale--)
			nanos /= 10;
		appendStringInfo(text, "%sS", decimal_text(nanos, scale));
	}
	return text->data;
}

static void
describe_tag(const TableView *view, const void *name, ListingRow *row)
{
	const Origin *origin = tag_file(view->table, name);
	Bytes text = table_read_settled(view->table, origin);
	const TableSnapshot *tag;

	if (text.data == NULL)
		return;
	tag = snapshot_parse(text, origin);
	row_add_string(row, name);
	row_add_integer(row, tag->id);
	row_add_integer(row, tag->schema_id);
	add_wall_clock(row, view->table, tag->time_millis);
	row_add_integer(row, tag->total_records);
	row_add_integer(row, millis_of_parts(json_object_get(tag->document, "tagCreateTime"), origin));
	row_add_string(row, duration_text(json_object_get(tag->document, "tagTimeRetained"), origin));
}

const Listing tag_listing = {tag_columns, list_tags, describe_tag};

static const ListingColumn branch_columns[] = {
	{"branch_name", "STRING NOT NULL"},
	{"create_time", "TIMESTAMP(3) NOT NULL"},
	{NULL, NULL},
};

static ItemArray
list_branches(const TableView *view)
{
	return items_of_names(table_list_names(view->table, view->table->root, "branch", "branch-"));
}

/* On an object store a folder has no time, so the branch's schema stands in. */
static void
describe_branch(const TableView *view, const void *name, ListingRow *row)
{
	const Table *branch = table_on_branch(view->table, name);
	StoredFile file;

	if (!storage_describe(branch->catalog.storage,
						  !store_traits(branch->root)->has_folders
							  ? table_schema_file(branch, table_latest_schema_id(branch))
							  : origin_create(branch->name, branch->branch_root),
						  &file))
		return;
	row_add_string(row, name);
	add_wall_clock(row, branch, file.modified_millis);
}

const Listing branch_listing = {branch_columns, list_branches, describe_branch};

static const ListingColumn consumer_columns[] = {
	{"consumer_id", "STRING NOT NULL"},
	{"next_snapshot_id", "BIGINT NOT NULL"},
	{NULL, NULL},
};

static ItemArray
list_consumers(const TableView *view)
{
	return items_of_names(consumer_names(view->table));
}

static void
describe_consumer(const TableView *view, const void *name, ListingRow *row)
{
	int64 next_snapshot_id;

	if (!consumer_read(view->table, name, &next_snapshot_id))
		return;
	row_add_string(row, name);
	row_add_integer(row, next_snapshot_id);
}

const Listing consumer_listing = {consumer_columns, list_consumers, describe_consumer};
