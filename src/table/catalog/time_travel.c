#include "table/catalog/time_travel.h"

#include "table/catalog/tag.h"
#include "table/value/value_text.h"

const TableSnapshot *
snapshot_as_of(const Table *table, int64 millis)
{
	IntegerArray ids = snapshot_ids(table);
	const TableSnapshot *found = NULL;

	for (int low = 0, high = ids.count; low < high;)
	{
		int middle = low + (high - low) / 2;
		const TableSnapshot *snapshot = snapshot_read(table, ids.items[middle]);

		/* One that has just expired was older than all that remain. */
		if (snapshot != NULL && snapshot->time_millis > millis)
			high = middle;
		else
		{
			found = snapshot;
			low = middle + 1;
		}
	}
	return found;
}

static const char *
instant_text(int64 millis)
{
	DataType type = type_parse("TIMESTAMP(3)");

	return psprintf("%s+00", value_text(&(Value){.integer = millis}, &type, TEXT_CAST, NULL).data);
}

static const TableSnapshot *
require_snapshot_as_of(const Table *table, int64 millis)
{
	const TableSnapshot *snapshot = snapshot_as_of(table, millis);
	IntegerArray ids;

	if (snapshot != NULL)
		return snapshot;
	ids = snapshot_ids(table);
	for (int i = 0; i < ids.count && snapshot == NULL; i++)
		snapshot = snapshot_read(table, ids.items[i]);
	ereport(
		ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
		errmsg("Paimon table \"%s\" has no snapshot as of %s", table->name, instant_text(millis)),
		snapshot == NULL
			? errhint("The table has no snapshots.")
			: errhint("Snapshots " INT64_FORMAT " to " INT64_FORMAT " are available, from %s on.",
					  snapshot->id, array_last(ids), instant_text(snapshot->time_millis)));
}

const TableSnapshot *
travel_snapshot(const Table *table, TimeTravel travel)
{
	switch (travel.kind)
	{
		case TRAVEL_NONE:
			return snapshot_latest(table);
		case TRAVEL_TO_SNAPSHOT:
			return snapshot_require(table, travel.number);
		case TRAVEL_TO_TAG:
			return tag_read(table, travel.tag);
		case TRAVEL_TO_INSTANT:
			return require_snapshot_as_of(table, travel.number);
	}
	pg_unreachable();
}

const TableSchema *
travel_schema(Table *table, TimeTravel travel, const TableSnapshot *snapshot)
{
	return table_schema(table, travel.kind == TRAVEL_NONE ? table_latest_schema_id(table)
														  : snapshot->schema_id);
}
