/*
 * The aggregate paimon.row_set(ctid), with which a delete's search builds its bitmap in parallel
 * workers, and paimon.row_id(ctid).
 */
#include "fdw/common/sql_function.h"
#include "fdw/datum/datum.h"
#include "vector/bitmap.h"

#include "fmgr.h"
#include "libpq/pqformat.h"

SQL_FUNCTION(paimon_row_id);
SQL_FUNCTION(paimon_row_set_add);
SQL_FUNCTION(paimon_row_set_combine);
SQL_FUNCTION(paimon_row_set_serialize);
SQL_FUNCTION(paimon_row_set_deserialize);

Datum
paimon_row_id(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT64(get_row_address((ItemPointer) PG_GETARG_POINTER(0)));
}

static Bitmap *
aggregate_state(FunctionCallInfo fcinfo)
{
	MemoryContext context;
	Bitmap *bitmap;

	if (!PG_ARGISNULL(0))
		return (Bitmap *) PG_GETARG_POINTER(0);
	if (!AggCheckCallContext(fcinfo, &context))
		elog(ERROR, "a row set can only be built by its aggregate");
	context = MemoryContextSwitchTo(context);
	bitmap = bitmap_create();
	MemoryContextSwitchTo(context);
	return bitmap;
}

Datum
paimon_row_set_add(PG_FUNCTION_ARGS)
{
	Bitmap *bitmap = aggregate_state(fcinfo);

	if (!PG_ARGISNULL(1))
		bitmap_add(bitmap, get_row_address((ItemPointer) PG_GETARG_POINTER(1)));
	PG_RETURN_POINTER(bitmap);
}

Datum
paimon_row_set_combine(PG_FUNCTION_ARGS)
{
	Bitmap *bitmap = aggregate_state(fcinfo);

	if (!PG_ARGISNULL(1))
		bitmap_unite(bitmap, (Bitmap *) PG_GETARG_POINTER(1));
	PG_RETURN_POINTER(bitmap);
}

Datum
paimon_row_set_serialize(PG_FUNCTION_ARGS)
{
	StringInfoData out;

	pq_begintypsend(&out);
	bitmap_write((Bitmap *) PG_GETARG_POINTER(0), BITMAP_WIDE, &out);
	PG_RETURN_BYTEA_P(pq_endtypsend(&out));
}

Datum
paimon_row_set_deserialize(PG_FUNCTION_ARGS)
{
	static const Origin origin = {"?", "row set"};
	const bytea *serialized = PG_GETARG_BYTEA_PP(0);
	Cursor cursor =
		cursor_over(bytes_of(VARDATA_ANY(serialized), VARSIZE_ANY_EXHDR(serialized)), &origin);

	PG_RETURN_POINTER(bitmap_restore(&cursor));
}
