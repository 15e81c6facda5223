#include "base/sorter.h"

#include "catalog/pg_type_d.h"
#include "fmgr.h"
#include "utils/tuplesort.h"
#include "utils/typcache.h"

struct Sorter
{
	Tuplesortstate *state;
	MemoryContext item_context;
};

Sorter *
sorter_create(void)
{
	Sorter *sorter = palloc(sizeof(Sorter));

	sorter->item_context = context_create("Paimon sorted item");
	sorter->state =
		tuplesort_begin_datum(BYTEAOID, lookup_type_cache(BYTEAOID, TYPECACHE_LT_OPR)->lt_opr,
							  InvalidOid, false, maintenance_work_mem, NULL, TUPLESORT_NONE);
	return sorter;
}

void
sorter_add(Sorter *sorter, Bytes item)
{
	bytea *datum = palloc(VARHDRSZ + item.size);

	SET_VARSIZE(datum, VARHDRSZ + item.size);
	memcpy(VARDATA(datum), item.data, item.size);
	tuplesort_putdatum(sorter->state, PointerGetDatum(datum), false);
	pfree(datum);
}

void
sorter_sort(Sorter *sorter)
{
	tuplesort_performsort(sorter->state);
}

Bytes
sorter_next(Sorter *sorter)
{
	MemoryContext caller = MemoryContextSwitchTo(sorter->item_context);
	Datum datum;
	bool is_null, found;

	CHECK_FOR_INTERRUPTS();
	MemoryContextReset(sorter->item_context);
	found = tuplesort_copy_datum(sorter->state, &datum, &is_null);
	MemoryContextSwitchTo(caller);
	if (found)
		return bytes_of(VARDATA_ANY(DatumGetPointer(datum)),
						VARSIZE_ANY_EXHDR(DatumGetPointer(datum)));
	tuplesort_end(sorter->state);
	return bytes_of(NULL, 0);
}
