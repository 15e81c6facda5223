#include "table/catalog/snapshot.h"

#define SNAPSHOT_VERSION 3
#define JOBS_PROPERTY "paimon_fdw.jobs"
#define CONFIRMATION_PROPERTY "paimon_fdw.confirms-commit-of"

const Origin *
snapshot_file(const Table *table, int64 id)
{
	return table_file(table, table->branch_root, "snapshot",
					  psprintf(SNAPSHOT_PREFIX INT64_FORMAT, id));
}

static const Origin *
hint_file(const Table *table)
{
	return table_file(table, table->branch_root, "snapshot", "LATEST");
}

static const char *
parse_file_name(const json_t *json, const char *key, bool required, const Origin *origin)
{
	const char *name =
		required ? member_string(json, key, origin) : member_string_or_null(json, key, origin);

	if (name != NULL && !is_plain_file_name(name))
		fail_damaged(origin, "it has the path \"%s\" where a file name belongs", name);
	return name;
}

static ManifestListName
parse_list_name(const json_t *json, const char *key, bool required, const Origin *origin)
{
	return (ManifestListName){
		parse_file_name(json, key, required, origin),
		member_integer_or(json, psprintf("%sSize", key), NULL_INTEGER, origin)};
}

/* Flink Table Store 0.2 stored it as text, which for a batch job need not be a number. */
static int64
parse_identifier(const json_t *json, const Origin *origin)
{
	const char *text = json_string_value(json_object_get(json, "commitIdentifier"));
	int64 identifier;

	if (text == NULL)
		return member_integer(json, "commitIdentifier", origin);
	return parse_integer(text, &identifier) ? identifier : BATCH_COMMIT_IDENTIFIER;
}

TableSnapshot *
snapshot_parse(Bytes text, const Origin *origin)
{
	TableSnapshot *snapshot = palloc(sizeof(TableSnapshot));
	const json_t *json = document_parse(text, origin);
	const json_t *properties = json_object_get(json, "properties");
	const char *confirmation = member_string_or_null(properties, CONFIRMATION_PROPERTY, origin);
	int64 version = member_integer_or(json, "version", 1, origin);

	if (version > SNAPSHOT_VERSION)
		fail_unsupported_file(origin, "version " INT64_FORMAT " of the snapshot format", version);
	*snapshot = (TableSnapshot){
		.document = json,
		.id = member_integer(json, "id", origin),
		.schema_id = member_integer(json, "schemaId", origin),
		.base = parse_list_name(json, "baseManifestList", true, origin),
		.delta = parse_list_name(json, "deltaManifestList", true, origin),
		.changelog = parse_list_name(json, "changelogManifestList", false, origin),
		.index_manifest = parse_file_name(json, "indexManifest", false, origin),
		.commit_user = member_string(json, "commitUser", origin),
		.commit_identifier = parse_identifier(json, origin),
		.commit_kind = member_string(json, "commitKind", origin),
		.operation = member_string_or_null(json, "operation", origin),
		.time_millis = member_integer(json, "timeMillis", origin),
		.total_records = member_integer_or(json, "totalRecordCount", NULL_INTEGER, origin),
		.delta_records = member_integer_or(json, "deltaRecordCount", NULL_INTEGER, origin),
		.changelog_records = member_integer_or(json, "changelogRecordCount", NULL_INTEGER, origin),
		.watermark = member_integer_or(json, "watermark", NULL_INTEGER, origin),
		.statistics = parse_file_name(json, "statistics", false, origin),
		.next_row_id = member_integer_or(json, "nextRowId", 0, origin),
		.reassignment_plan = parse_file_name(properties, "row-id-reassign.plan", false, origin),
		.job_summary = member_string_or_null(properties, JOBS_PROPERTY, origin),
		.confirmed_millis = NULL_INTEGER,
	};
	if (confirmation != NULL && (!parse_integer(confirmation, &snapshot->confirmed_millis) ||
								 snapshot->confirmed_millis < 0))
		fail_damaged(origin, "its property \"%s\" is no time", CONFIRMATION_PROPERTY);
	return snapshot;
}

TableSnapshot *
snapshot_read(const Table *table, int64 id)
{
	const Origin *origin = snapshot_file(table, id);
	Bytes text = storage_read(table->catalog.storage, origin, true);
	TableSnapshot *snapshot = text.data != NULL ? snapshot_parse(text, origin) : NULL;

	if (snapshot != NULL && snapshot->id != id)
		fail_damaged(origin, "it holds snapshot " INT64_FORMAT, snapshot->id);
	return snapshot;
}

static bool
read_hint(const Table *table, int64 *id)
{
	Bytes hint = storage_read(table->catalog.storage, hint_file(table), true);

	return hint.data != NULL &&
		   parse_integer(string_trim((const char *) bytes_copy(hint).data), id);
}

/*
 * NULL unless the file LATEST proves right. It is only a hint: it can be missing, half written,
 * behind, or ahead after a rollback (Java: HintFileUtils).
 */
static TableSnapshot *
latest_by_hint(const Table *table)
{
	int64 id;

	if (!read_hint(table, &id) || id < 0 || id == PG_INT64_MAX ||
		storage_exists(table->catalog.storage, snapshot_file(table, id + 1)))
		return NULL;
	return snapshot_read(table, id);
}

void
snapshot_prefetch_latest(const Table *table, int64 likely_id)
{
	storage_prefetch(table->catalog.storage, hint_file(table), UNKNOWN_SIZE);
	if (likely_id == NO_ID || likely_id == PG_INT64_MAX)
		return;
	storage_prefetch(table->catalog.storage, snapshot_file(table, likely_id + 1), UNKNOWN_SIZE);
	storage_prefetch(table->catalog.storage, snapshot_file(table, likely_id), UNKNOWN_SIZE);
}

TableSnapshot *
snapshot_latest(const Table *table)
{
	return table->catalog.methods->latest_snapshot(table);
}

TableSnapshot *
snapshot_latest_file(const Table *table)
{
	TableSnapshot *snapshot = latest_by_hint(table);

	/*
	 * The last snapshot that is listed can read as absent: it may have been expired or rolled back
	 * since, or the read may take a prefetched reply from before its commit. So list and read
	 * again.
	 */
	for (int64 tried = NO_ID, repeats = 0; snapshot == NULL;)
	{
		int64 id = table_last_id(table, "snapshot", SNAPSHOT_PREFIX);

		if (id == NO_ID)
			return NULL;
		if (id == tried && repeats++ > 0)
			fail_damaged(snapshot_file(table, id), "it is listed but cannot be found");
		snapshot = snapshot_read(table, id);
		tried = id;
	}
	return snapshot;
}

bool
snapshots_are_same(const TableSnapshot *a, const TableSnapshot *b)
{
	if (a == NULL || b == NULL)
		return a == b;
	return a->id == b->id && strcmp(a->delta.name, b->delta.name) == 0;
}

IntegerArray
snapshot_ids(const Table *table)
{
	return table_list_ids(table, "snapshot", SNAPSHOT_PREFIX);
}

TableSnapshot *
snapshot_require(const Table *table, int64 id)
{
	TableSnapshot *snapshot = snapshot_read(table, id);
	IntegerArray ids;

	if (snapshot != NULL)
		return snapshot;
	ids = snapshot_ids(table);
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("Paimon table \"%s\" has no snapshot " INT64_FORMAT, table->name, id),
			ids.count == 0
				? errhint("The table has no snapshots.")
				: errhint("Snapshots " INT64_FORMAT " to " INT64_FORMAT " are available.",
						  ids.items[0], array_last(ids)));
}

static void
put_string(json_t *json, const char *key, const char *value)
{
	if (value != NULL)
		document_set(json, key, document_build("s", value));
}

static void
put_integer(json_t *json, const char *key, int64 value)
{
	if (value != NULL_INTEGER)
		document_set(json, key, document_build("I", (json_int_t) value));
}

static void
put_list_name(json_t *json, const char *key, ManifestListName list)
{
	if (list.name == NULL)
		return;
	put_string(json, key, list.name);
	put_integer(json, psprintf("%sSize", key), list.size);
}

Bytes
snapshot_text(const TableSnapshot *snapshot)
{
	json_t *json = document_build("{}");
	json_t *properties = document_build("{}");

	put_integer(json, "version", SNAPSHOT_VERSION);
	put_string(json, "uuid", random_uuid());
	put_integer(json, "id", snapshot->id);
	put_integer(json, "schemaId", snapshot->schema_id);
	put_list_name(json, "baseManifestList", snapshot->base);
	put_list_name(json, "deltaManifestList", snapshot->delta);
	put_list_name(json, "changelogManifestList", snapshot->changelog);
	put_string(json, "indexManifest", snapshot->index_manifest);
	put_string(json, "commitUser", snapshot->commit_user);
	put_string(json, "writerVersion", "paimon_fdw-" PAIMON_FDW_VERSION);
	put_integer(json, "commitIdentifier", snapshot->commit_identifier);
	put_string(json, "commitKind", snapshot->commit_kind);
	put_integer(json, "timeMillis", snapshot->time_millis);
	put_integer(json, "totalRecordCount", snapshot->total_records);
	put_integer(json, "deltaRecordCount", snapshot->delta_records);
	put_integer(json, "changelogRecordCount", snapshot->changelog_records);
	put_integer(json, "watermark", snapshot->watermark);
	put_string(json, "statistics", snapshot->statistics);
	put_integer(json, "nextRowId", snapshot->next_row_id);
	put_string(json, "operation", snapshot->operation);
	put_string(properties, JOBS_PROPERTY, snapshot->job_summary);
	if (snapshot->confirmed_millis != NULL_INTEGER)
		put_string(properties, CONFIRMATION_PROPERTY,
				   psprintf(INT64_FORMAT, snapshot->confirmed_millis));
	if (json_object_size(properties) > 0)
		document_set(json, "properties", properties);
	return document_text(json, true);
}

void
snapshot_write_hint(const Table *table, int64 id)
{
	storage_replace(table->catalog.storage, hint_file(table),
					bytes_of_string(psprintf(INT64_FORMAT, id)));
}

void
snapshot_advance_hint(const Table *table, int64 first_kept_id)
{
	int64 id;

	if (read_hint(table, &id) && id < first_kept_id)
		snapshot_write_hint(table, table_last_id(table, "snapshot", SNAPSHOT_PREFIX));
}

void
snapshot_write_earliest_hint(const Table *table, int64 id)
{
	storage_replace(table->catalog.storage,
					table_file(table, table->branch_root, "snapshot", "EARLIEST"),
					bytes_of_string(psprintf(INT64_FORMAT, id)));
}
