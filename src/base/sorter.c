#include "base/sorter.h"

#include "catalog/pg_type_d.h"
#include "executor/tuptable.h"
#include "fmgr.h"
#include "utils/tuplesort.h"
#include "utils/typcache.h"

struct Sorter
{
	Tuplesortstate *state;
	TupleTableSlot *input;
	TupleTableSlot *output;
};

/* Items are sorted as rows: from PostgreSQL 17, the memory of bare datums is not counted. */
Sorter *
sorter_create_within(size_t memory_limit)
{
	Sorter *sorter = palloc(sizeof(Sorter));
	TupleDesc row = CreateTemplateTupleDesc(1);
	Oid less = lookup_type_cache(BYTEAOID, TYPECACHE_LT_OPR)->lt_opr;

	TupleDescInitEntry(row, 1, "item", BYTEAOID, -1, 0);
	sorter->input = MakeSingleTupleTableSlot(row, &TTSOpsVirtual);
	sorter->output = MakeSingleTupleTableSlot(row, &TTSOpsMinimalTuple);
	sorter->state =
		tuplesort_begin_heap(row, 1, &(AttrNumber){1}, &less, &(Oid){InvalidOid}, &(bool){false},
							 (int) (memory_limit / 1024), NULL, TUPLESORT_NONE);
	return sorter;
}

Sorter *
sorter_create(void)
{
	return sorter_create_within((size_t) maintenance_work_mem * 1024);
}

void
sorter_add(Sorter *sorter, Bytes item)
{
	bytea *datum = palloc(VARHDRSZ + item.size);

	SET_VARSIZE(datum, VARHDRSZ + item.size);
	memcpy(VARDATA(datum), item.data, item.size);
	ExecClearTuple(sorter->input);
	sorter->input->tts_values[0] = PointerGetDatum(datum);
	sorter->input->tts_isnull[0] = false;
	tuplesort_puttupleslot(sorter->state, ExecStoreVirtualTuple(sorter->input));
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
	Pointer item;

	CHECK_FOR_INTERRUPTS();
	if (!tuplesort_gettupleslot(sorter->state, true, false, sorter->output, NULL))
	{
		sorter_close(sorter);
		return bytes_of(NULL, 0);
	}
	item = DatumGetPointer(slot_getattr(sorter->output, 1, &(bool){false}));
	return bytes_of(VARDATA_ANY(item), VARSIZE_ANY_EXHDR(item));
}

void
sorter_close(Sorter *sorter)
{
	tuplesort_end(sorter->state);
}
