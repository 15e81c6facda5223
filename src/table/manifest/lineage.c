/*
 * Each step from one schema to the next is judged by itself, and only if the ids and the names
 * disagree about a column. The evidence, from the strongest to the weakest:
 *
 * 1. An id is given out again, which only a replacement does.
 * 2. The snapshots just before the schema include a replacement's, or show that the table had rows.
 * 3. The ids have gaps or are out of order, which a replacement's never are.
 * 4. The manifests show whether the older files all went before the first new one came.
 * 5. The schemas differ in more than a rename would change.
 * 6. A file of an older schema is still live.
 *
 * Only the first two count as proof. Findings are kept with the Table.
 */
#include "table/manifest/lineage.h"

#include "table/manifest/manifest_cache.h"
#include "table/manifest/partition.h"

/* A running job can commit between the two steps of a replacement. */
#define SNAPSHOTS_BEFORE_SCHEMA 3

/* How a schema came from the one before it. */
typedef enum Succession
{
	SUCCESSION_UNKNOWN,
	SUCCESSION_ALTERED,
	SUCCESSION_REPLACED
} Succession;

/* What has been found out about one schema. */
typedef struct Findings
{
	bool has_sought_proof;
	bool is_judged;
	Succession succession;
	bool is_proven;		/* by the ids or the snapshots */
	bool looks_altered; /* by the schemas alone; then a scan seeks no proof */
} Findings;

typedef struct Differences
{
	int moved;		   /* fields whose id and whose name lead to different successors */
	bool reshaped;	   /* more than names differ */
	bool reuses_names; /* a name has gone to another id */
} Differences;

const Field *
fields_match_name(FieldArray fields, const char *name)
{
	StringArray names = {0};
	const char *match;

	array_each(field, fields)
		if (strcmp(field->name, name) == 0)
			return field;
	array_each(field, fields)
		array_push(names, field->name);
	match = match_name(names, name);
	return match != NULL ? fields.items[string_array_find(names, match)] : NULL;
}

bool
snapshot_begins_replacement(const TableSnapshot *snapshot)
{
	return snapshot != NULL && snapshot->commit_user != NULL &&
		   string_starts_with(snapshot->commit_user, "replace-table-");
}

static DataType
row_type(const TableSchema *schema)
{
	DataType row = {.kind = TYPE_ROW, .name = "ROW"};

	array_each(field, schema->fields)
		array_push(row.members, (TypeMember){field->id, field->name, &field->type});
	return row;
}

static void
compare_types(const DataType *old, const DataType *new, Differences *differences)
{
	differences->reshaped |= strcmp(old->name, new->name) != 0 || old->nullable != new->nullable ||
							 old->members.count != new->members.count;
	for (int i = 0; i < old->members.count && old->kind == new->kind; i++)
	{
		const TypeMember *member = &old->members.items[i];
		int by_id = old->kind == TYPE_ROW ? -1 : i;
		int by_name = by_id;

		CHECK_FOR_INTERRUPTS();
		for (int j = 0; j < new->members.count && old->kind == TYPE_ROW; j++)
		{
			if (new->members.items[j].id == member->id)
				by_id = j;
			if (strcmp(new->members.items[j].name, member->name) == 0)
				by_name = j;
		}
		differences->moved += by_id != by_name;
		differences->reuses_names |= by_name >= 0 && by_name != by_id;
		differences->reshaped |= by_id != i;
		if (by_id >= 0)
			compare_types(member->type, new->members.items[by_id].type, differences);
	}
}

static Differences
compare_columns(const TableSchema *old, const TableSchema *new)
{
	DataType old_row = row_type(old);
	DataType new_row = row_type(new);
	Differences differences = {0};

	compare_types(&old_row, &new_row, &differences);
	return differences;
}

static int
count_ids(const DataType *type)
{
	int count = type->kind == TYPE_ROW ? type->members.count : 0;

	array_each(member, type->members)
		count += count_ids(member.type);
	return count;
}

static int64
highest_id(const TableSchema *schema)
{
	return member_integer_or(schema->document, "highestFieldId", NO_ID, schema->origin);
}

/* In order and without gaps, as those of a new table are. */
static bool
is_freshly_numbered(const TableSchema *schema)
{
	DataType row = row_type(schema);

	for (int i = 1; i < schema->fields.count; i++)
		if (schema->fields.items[i]->id < schema->fields.items[i - 1]->id)
			return false;
	return count_ids(&row) - 1 == highest_id(schema);
}

/* ALTER TABLE never gives out an id again. */
static bool
reuses_ids(const TableSchema *old, const TableSchema *new)
{
	array_each(field, new->fields)
		if (field->id <= highest_id(old) && schema_field_by_id(old, field->id) == NULL)
			return true;
	return highest_id(new) < highest_id(old);
}

/*
 * Finds the last snapshot with an older schema, and the first with this one or a newer. Each is
 * NULL if there is none left.
 */
static void
find_neighbours(const Table *table, int64 schema_id, const TableSnapshot **before,
				const TableSnapshot **after)
{
	IntegerArray ids = snapshot_ids(table);

	*before = *after = NULL;
	for (int low = 0, high = ids.count; low < high;)
	{
		int middle = low + (high - low) / 2;
		const TableSnapshot *snapshot = snapshot_read(table, ids.items[middle]);

		/* One that has just expired was older than all that remain. */
		if (snapshot != NULL && snapshot->schema_id >= schema_id)
		{
			*after = snapshot;
			high = middle;
		}
		else
		{
			*before = snapshot;
			low = middle + 1;
		}
	}
}

static Succession
judge_by_snapshots(const Table *table, int64 schema_id, const TableSnapshot *before)
{
	for (int i = 0; i < SNAPSHOTS_BEFORE_SCHEMA; i++)
	{
		const TableSnapshot *snapshot = i == 0 ? before : snapshot_read(table, before->id - i);

		if (snapshot == NULL || snapshot->schema_id != schema_id - 1)
			break;
		if (snapshot_begins_replacement(snapshot))
			return SUCCESSION_REPLACED;
	}

	/*
	 * A table with rows was not being replaced. An empty one proves nothing: a catalog service may
	 * empty it under another commit user.
	 */
	return before->total_records != 0 ? SUCCESSION_ALTERED : SUCCESSION_UNKNOWN;
}

/*
 * Until they are merged, manifests outlast their snapshots. They show whether a file of an older
 * schema has lived on, or whether all had gone before the first of this schema came.
 */
static Succession
judge_by_manifests(const Table *table, int64 schema_id, const TableSnapshot *after)
{
	ManifestMetaArray manifests = manifest_cache_list(table, after);
	int older = 0;
	int128 old_files = 0;

	for (; older < manifests.count && manifests.items[older]->schema_id < schema_id; older++)
		old_files +=
			(int128) manifests.items[older]->added_count - manifests.items[older]->deleted_count;
	if (older > 0 && old_files == 0)
		return SUCCESSION_REPLACED;
	for (int i = older; i < manifests.count; i++)
		old_files -= manifests.items[i]->deleted_count;
	return old_files > 0 ? SUCCESSION_ALTERED : SUCCESSION_UNKNOWN;
}

/* A rename also rewrites the keys and values of options that name the column. */
static bool
may_name_column(const TableSchema *schema, const char *key, const json_t *value)
{
	StringArray names = string_split(json_string_value(value), ',');

	array_each(name, names)
		if (schema_field_by_name(schema, name) != NULL)
			return true;
	return string_starts_with(key, "fields.");
}

static json_t *
options_in_file(const Table *table, const TableSchema *schema)
{
	const json_t *document = table_stored_document(table, schema);

	return member_of_type(document, "options", JSON_OBJECT, schema->origin);
}

static bool
has_same_options(const Table *table, const TableSchema *old, const TableSchema *new)
{
	json_t *before = options_in_file(table, old);
	const json_t *after = options_in_file(table, new);
	const char *key;
	json_t *value;

	/* A schema of a newer format spells out the defaults of the older. */
	if (old->format_version == new->format_version &&
		json_object_size(before) != json_object_size(after))
		return false;
	json_object_foreach(before, key, value)
	{
		if (!json_equal(value, json_object_get(after, key)) && !may_name_column(old, key, value))
			return false;
	}
	return true;
}

/* Are the key, comments, defaults and options as a rename would leave them? */
static bool
has_same_attributes(const Table *table, const TableSchema *old, const TableSchema *new)
{
	array_each(field, old->fields)
	{
		const Field *successor = schema_field_by_id(new, field->id);

		if (successor != NULL &&
			(!strings_are_same(field->comment, successor->comment) ||
			 !strings_are_same(field->default_value, successor->default_value)))
			return false;
	}
	return fields_have_same_ids(old->primary_keys, new->primary_keys) &&
		   has_same_options(table, old, new);
}

/* In Flink's and Spark's SQL, a statement that renames a field changes nothing else. */
static Succession
judge_by_shape(const Table *table, const TableSchema *old, const TableSchema *new)
{
	Differences differences = compare_columns(old, new);

	if (differences.moved > 0 && (differences.reshaped || !has_same_attributes(table, old, new)))
		return SUCCESSION_REPLACED;
	return differences.moved <= 1 ? SUCCESSION_ALTERED : SUCCESSION_UNKNOWN;
}

/* A replacement leaves no file of an older schema. This reads every manifest. */
static Succession
judge_by_files(Table *table, int64 schema_id, const TableSnapshot *after)
{
	PartitionQuery everything = {0};
	PartitionSet partitions =
		partitions_read(table, table_schema(table, after->schema_id), after, &everything);

	array_each(partition, partitions.all)
		array_each(entry, partition->files)
			if (entry->file.schema_id < schema_id)
				return SUCCESSION_ALTERED;
	return SUCCESSION_UNKNOWN;
}

/* Takes the evidence in the order given at the top of this file. */
static void
judge(Table *table, const TableSchema *old, const TableSchema *new, bool needs_proof,
	  Findings *findings)
{
	const TableSnapshot *before = NULL;
	const TableSnapshot *after = NULL;
	Succession verdict = reuses_ids(old, new) ? SUCCESSION_REPLACED : SUCCESSION_UNKNOWN;

	if (verdict == SUCCESSION_UNKNOWN)
		find_neighbours(table, new->id, &before, &after);
	if (before != NULL)
		verdict = judge_by_snapshots(table, new->id, before);
	findings->is_proven = verdict != SUCCESSION_UNKNOWN;
	findings->has_sought_proof = true;
	if (needs_proof && !findings->is_proven)
		return;
	if (verdict == SUCCESSION_UNKNOWN && !is_freshly_numbered(new))
		verdict = SUCCESSION_ALTERED;
	if (verdict == SUCCESSION_UNKNOWN && before == NULL && after != NULL)
		verdict = judge_by_manifests(table, new->id, after);
	if (verdict == SUCCESSION_UNKNOWN)
		verdict = judge_by_shape(table, old, new);

	/*
	 * A job that was not restarted leaves old files in a replaced table too. So they do not count
	 * where a mistake would swap two columns.
	 */
	if (verdict == SUCCESSION_UNKNOWN && after != NULL && !compare_columns(old, new).reuses_names)
		verdict = judge_by_files(table, new->id, after);
	findings->succession = verdict;
	findings->is_judged = true;
}

/* Finds or starts the findings about a schema. This reads nothing but schemas. */
static Findings *
findings_of(Table *table, int64 schema_id)
{
	const TableSchema *old = table_schema(table, schema_id - 1);
	const TableSchema *new = table_schema(table, schema_id);
	Bytes key = bytes_of(&new->id, sizeof(new->id));
	Findings *findings = table->lineage != NULL ? map_get(table->lineage, key) : NULL;
	MemoryContext caller;
	bool looks_altered;

	CHECK_FOR_INTERRUPTS();
	if (findings != NULL)
		return findings;
	looks_altered =
		!reuses_ids(old, new) &&
		(!is_freshly_numbered(new) || judge_by_shape(table, old, new) == SUCCESSION_ALTERED);
	caller = MemoryContextSwitchTo(table->context);
	if (table->lineage == NULL)
		table->lineage = map_create();
	findings = palloc0(sizeof(Findings));
	findings->looks_altered = looks_altered;
	map_put(table->lineage, key, findings);
	MemoryContextSwitchTo(caller);
	return findings;
}

static Succession
succession_of(Table *table, int64 schema_id, bool needs_proof)
{
	Findings *findings = findings_of(table, schema_id);

	if (!(needs_proof ? findings->has_sought_proof : findings->is_judged))
	{
		MemoryContext scratch = context_create("Paimon schema lineage");
		MemoryContext caller = MemoryContextSwitchTo(scratch);

		judge(table, table_schema(table, schema_id - 1), table_schema(table, schema_id),
			  needs_proof, findings);
		MemoryContextSwitchTo(caller);
		MemoryContextDelete(scratch);
	}
	return needs_proof && !findings->is_proven ? SUCCESSION_UNKNOWN : findings->succession;
}

const Field *
lineage_follow(Table *table, int64 from, const Field *field, int64 to)
{
	const char *name = field->name;
	int step = from < to ? 1 : -1;

	/* The name is kept while the field is NULL: the next replacement can bring the column back. */
	for (int64 id = from; id != to; id += step)
	{
		const TableSchema *next = table_schema(table, id + step);
		const Field *by_id = field != NULL ? schema_field_by_id(next, field->id) : NULL;
		const Field *by_name = schema_field_by_name(next, name);
		Succession succession = by_id != NULL && by_id == by_name
									? SUCCESSION_ALTERED
									: succession_of(table, Max(id, id + step), false);

		CHECK_FOR_INTERRUPTS();
		if (succession == SUCCESSION_UNKNOWN)
			return NULL;
		field = succession == SUCCESSION_ALTERED ? by_id : fields_match_name(next->fields, name);
		if (field != NULL)
			name = field->name;
	}
	return field;
}

bool
lineage_is_broken(Table *table, int64 earlier, int64 later)
{
	for (int64 id = later; id > earlier; id--)
		if (succession_of(table, id, false) != SUCCESSION_ALTERED)
			return true;
	return false;
}

void
require_file_in_lineage(Table *table, const ManifestEntry *entry, const TableSchema *schema,
						const Field *field)
{
	const TableSchema *own;
	const Field *stored;

	if (entry->file.schema_id >= schema->id)
		return;
	own = table_schema(table, entry->file.schema_id);
	stored = schema_field_by_id(own, field->id);

	/* If the id and the name agree, it does not matter how the schemas came about. */
	if (stored != NULL ? strcmp(stored->name, field->name) == 0
					   : schema_field_by_name(own, field->name) == NULL)
		return;
	for (int64 id = own->id + 1; id <= schema->id; id++)
	{
		const Findings *findings = findings_of(table, id);

		if (!findings->looks_altered && succession_of(table, id, true) == SUCCESSION_REPLACED)
			ereport(
				ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg(
					"cannot read column \"%s\" of Paimon table \"%s\": file \"%s\" is from before the table was replaced",
					field->name, table->name, entry->file.name),
				errdetail(
					"A rollback, or a job that was not restarted, has put it there. Its columns are those of schema " INT64_FORMAT
					".",
					own->id));
	}
}
