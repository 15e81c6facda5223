#include "metastore/filesystem/publish.h"

bool
filesystem_publish_schema(const Table *table, const TableSchema *schema, bool *may_be_visible)
{
	return storage_publish(table->catalog.storage, table_schema_file(table, schema->id),
						   document_text(schema->document, true), may_be_visible);
}

/*
 * The snapshot is committed by now, so neither an error nor a cancel may make the commit look
 * failed. Readers cope with a LATEST that is behind.
 */
static void
try_to_write_hint(const Table *table, int64 id)
{
	MemoryContext context = CurrentMemoryContext;
	uint32 holdoff = InterruptHoldoffCount;

	PG_TRY();
	{
		HOLD_INTERRUPTS();
		snapshot_write_hint(table, id);
	}
	PG_CATCH();
	{
		const ErrorData *error;

		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		ereport(WARNING, errmsg_internal("%s", error->message),
				errdetail("Snapshot " INT64_FORMAT
						  " is committed. Only the hint that points to it is behind.",
						  id));
	}
	PG_END_TRY();

	/* Not RESUME_INTERRUPTS(), because an error has reset the count. */
	InterruptHoldoffCount = holdoff;
}

bool
filesystem_publish_snapshot(const Table *table, const TableSchema *schema,
							const TableSnapshot *parent, const TableSnapshot *snapshot,
							bool *may_be_visible)
{
	if (!storage_publish(table->catalog.storage, snapshot_file(table, snapshot->id),
						 snapshot_text(snapshot), may_be_visible))
		return false;
	try_to_write_hint(table, snapshot->id);
	return true;
}
