/* paimon.expire_snapshots() and remove_orphan_files(), which act at once and cannot be undone. */
#include "fdw/functions/call.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "action/reclaim/expire_snapshots.h"
#include "action/reclaim/orphans.h"
#include "action/refusal.h"
#include "base/progress.h"
#include "fdw/xact/table_lock.h"

#define MICROS_PER_MILLI 1000
#define MAX_PINS_IN_NOTICE 10

SQL_FUNCTION(paimon_expire_snapshots);
SQL_FUNCTION(paimon_remove_orphan_files);

static Call *
begin_reclaiming(FunctionCallInfo fcinfo, TableOperation operation, const char *function)
{
	Call *call;

	if (!named_flag(fcinfo, "dry_run"))
		PreventInTransactionBlock(true, function);
	call = call_begin(fcinfo, ACCESS_MAINTAIN);
	refuse(schema_refusal(call->view->schema, operation));
	require_gc_roots_in_files(call->view->table);

	/* One statement, or a DO block, can have uncommitted files without a transaction block. */
	if (write_set_current() != NULL || call->ref->users[USE_WRITE] > 1)
		ereport(ERROR, errcode(ERRCODE_ACTIVE_SQL_TRANSACTION),
				errmsg("%s cannot run in a transaction that changes a Paimon table", function),
				errhint("Commit first."));
	return call;
}

static int64
instant_argument(FunctionCallInfo fcinfo, int number)
{
	if (PG_ARGISNULL(number))
		return NULL_INTEGER;
	return (int64) floor_divide((int128) PG_GETARG_TIMESTAMPTZ(number) - SetEpochTimestamp(),
								MICROS_PER_MILLI);
}

static int64
count_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
	if (PG_ARGISNULL(number))
		return NULL_INTEGER;
	if (PG_GETARG_INT32(number) < 1)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("argument \"%s\" is %d, but must be at least 1", name, PG_GETARG_INT32(number)));
	return PG_GETARG_INT32(number);
}

static RetentionRequest
retention_request(FunctionCallInfo fcinfo)
{
	RetentionRequest request = {
		instant_argument(fcinfo, 1), count_argument(fcinfo, 2, "retain_min"),
		count_argument(fcinfo, 3, "retain_max"), count_argument(fcinfo, 4, "max_deletes"),
		named_flag(fcinfo, "force")};

	if (request.retain_max != NULL_INTEGER && request.retain_max < request.retain_min)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"retain_max\" must not be less than \"retain_min\""));
	return request;
}

/* A file's name can be any bytes. */
static const char *
printable(const char *text)
{
	char *copy = pstrdup(text);

	if (!bytes_are_text(bytes_of_string(text)))
		for (char *c = copy; *c != '\0'; c++)
			if (IS_HIGHBIT_SET(*c))
				*c = '?';
	return copy;
}

static void
add_pin(StringArray *pins, const char *kind, const char *name)
{
	array_push(*pins, psprintf("%s %s", kind, printable(name)));
}

static void
add_range(StringArray *pins, const char *kind, IntegerArray ids)
{
	if (ids.count == 1)
		array_push(*pins, psprintf("%s " INT64_FORMAT, kind, ids.items[0]));
	else if (ids.count > 1)
		array_push(*pins, psprintf("%ss " INT64_FORMAT " to " INT64_FORMAT, kind, ids.items[0],
								   array_last(ids)));
}

/*
 * The column pinned_by. *lasting_count says how many of its first items stay until somebody removes
 * them; the rest expire by themselves.
 */
static StringArray
describe_pins(GcRootArray gc_roots, const Retention *retention, int *lasting_count)
{
	StringArray pins = {0};
	StringArray branches = {0};
	IntegerArray snapshots = {0};
	IntegerArray changelogs = {0};
	int64 newest_id = NO_ID;

	array_each(gc_root, gc_roots)
	{
		if (gc_root.branch != NULL)
		{
			if (string_array_find(branches, gc_root.branch) < 0)
				array_push(branches, gc_root.branch);
		}
		else if (gc_root.kind == GC_ROOT_TAG)
			add_pin(&pins, "tag", gc_root.name);
		else
		{
			IntegerArray *ids = gc_root.kind == GC_ROOT_SNAPSHOT ? &snapshots : &changelogs;

			if (ids->count == 0 || array_last(*ids) < gc_root.id)
				array_push(*ids, gc_root.id);
			newest_id = Max(newest_id, gc_root.id);
		}
	}
	array_each(name, branches)
		add_pin(&pins, "branch", name);
	array_each(consumer, retention->consumers)
		if (newest_id != NO_ID && consumer.next_snapshot_id <= newest_id)
			add_pin(&pins, "consumer", consumer.name);
	array_each(job, retention->jobs)
		add_pin(&pins, "job", job.user);
	*lasting_count = pins.count;
	add_range(&pins, "changelog", changelogs);
	add_range(&pins, "snapshot", snapshots);
	return pins;
}

static void
report_pins(const Table *table, const Pinned *pinned, StringArray pins, bool by_job)
{
	StringInfo list = makeStringInfo();

	for (int i = 0; i < Min(pins.count, MAX_PINS_IN_NOTICE); i++)
		appendStringInfo(list, "%s%s", i > 0 ? ", " : "", pins.items[i]);
	if (pins.count > MAX_PINS_IN_NOTICE)
		appendStringInfo(list, " and %d more", pins.count - MAX_PINS_IN_NOTICE);
	ereport(
		NOTICE,
		pinned->gc_roots.count == 0
			? errmsg("Paimon table \"%s\" keeps snapshots that are due to expire", table->name)
		: pinned->file_count == 0
			? errmsg("Paimon table \"%s\" keeps statistics that its latest snapshot does not use",
					 table->name)
			: errmsg_plural("Paimon table \"%s\" keeps " INT64_FORMAT
							" data file that its latest snapshot does not use",
							"Paimon table \"%s\" keeps " INT64_FORMAT
							" data files that its latest snapshot does not use",
							pinned->file_count, table->name, pinned->file_count),
		errdetail("Needed by: %s.", list->data),
		by_job
			? errhint(
				  "A job needs its last commit to restart. Let it commit again, or call paimon.confirm_checkpoint() for it.")
			: 0);
}

static Datum
text_array(StringArray strings)
{
	Datum *elements = palloc(strings.count * sizeof(Datum));

	for (int i = 0; i < strings.count; i++)
		elements[i] = CStringGetTextDatum(strings.items[i]);
	return PointerGetDatum(
		construct_array(elements, strings.count, TEXTOID, -1, false, TYPALIGN_INT));
}

Datum
paimon_expire_snapshots(PG_FUNCTION_ARGS)
{
	RetentionRequest request = retention_request(fcinfo);
	Call *call = begin_reclaiming(fcinfo, OP_EXPIRE_SNAPSHOTS, "paimon.expire_snapshots()");
	const TableView *view = call->view;
	bool reports_progress = progress_begin(OPERATION_EXPIRE_SNAPSHOTS, call->binding->relation);
	Retention retention = retention_choose(view->table, view->schema, request);
	ExpiredSnapshots result =
		expire_snapshots(view->table, view->schema, &retention, call->dry_run);
	int lasting_count;
	StringArray pins = describe_pins(result.pinned.gc_roots, &retention, &lasting_count);
	Datum values[] = {Int64GetDatum(result.snapshot_count), Int64GetDatum(result.file_count),
					  Int64GetDatum(result.bytes), Int64GetDatum(result.pinned.bytes),
					  text_array(pins)};
	bool nulls[lengthof(values)] = {false};

	if (lasting_count > 0)
		report_pins(view->table, &result.pinned, pins, retention.jobs.count > 0);
	call_emit(call, values, nulls);
	if (reports_progress)
		progress_end();
	return call_end(call);
}

static void
emit_orphan(const Candidate *orphan, void *argument)
{
	const Call *call = argument;
	Datum values[] = {
		CStringGetTextDatum(printable(orphan->path + strlen(call->view->table->root) + 1)),
		Int64GetDatum(orphan->size),
		TimestampTzGetDatum(orphan->modified_millis * MICROS_PER_MILLI + SetEpochTimestamp())};
	bool nulls[lengthof(values)] = {false};

	call_emit(call, values, nulls);
}

Datum
paimon_remove_orphan_files(PG_FUNCTION_ARGS)
{
	OrphanRequest request = {instant_argument(fcinfo, 1), .report = emit_orphan};
	Call *call;
	bool reports_progress;

	if (request.older_than_millis == NULL_INTEGER)
		request.older_than_millis = clock_now_millis() - MILLIS_PER_DAY;
	if (request.older_than_millis > clock_now_millis())
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"older_than\" must not lie in the future"),
				errdetail("Files that are being written would be taken for orphans."));
	request.argument = call =
		begin_reclaiming(fcinfo, OP_REMOVE_ORPHANS, "paimon.remove_orphan_files()");
	request.dry_run = call->dry_run;

	/* Uncommitted files look like orphans, and all branches keep theirs in the same folders. */
	if (!call->dry_run)
	{
		StringArray branches = branch_names(call->view->table);

		array_each(name, branches)
			lock_out_writers(table_on_branch(call->view->table, name));
	}
	reports_progress = progress_begin(OPERATION_REMOVE_ORPHANS, call->binding->relation);
	remove_orphans(call->view->table, call->view->schema, &request);
	if (reports_progress)
		progress_end();
	return call_end(call);
}
