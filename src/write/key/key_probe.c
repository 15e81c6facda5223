/*
 * A sieve narrows the scan. The rows that pass are sorted together with the
 * added keys, which makes the match exact.
 */
#include "write/key/key_probe.h"

#include "base/sorter.h"
#include "read/plan/plan.h"
#include "read/scan.h"
#include "table/value/binary_row.h"
#include "table/value/value_text.h"
#include "write/key/key_sieve.h"

/*
 * An item is the hash and the size of a key's binary row, that row, and one of the kinds. Rows all
 * begin alike, and the hash lets the sort decide by the first word.
 */
#define ITEM_HEADER_SIZE (2 * sizeof(uint32))

typedef enum ItemKind
{
	ITEM_ADDED,
	ITEM_STORED
} ItemKind;

struct KeyProbe
{
	MemoryContext context;
	FieldArray fields;
	KeySieve *sieve;
	Sorter *sorter;
	Value *key;
	bool has_stored_keys;
	StringInfoData row;
	StringInfoData item;
};

KeyProbe *
key_probe_create(FieldArray key_fields)
{
	KeyProbe *probe = palloc(sizeof(KeyProbe));

	*probe = (KeyProbe){CurrentMemoryContext, key_fields, key_sieve_create(key_fields),
						sorter_create(), palloc(key_fields.count * sizeof(Value))};
	initStringInfo(&probe->row);
	initStringInfo(&probe->item);
	return probe;
}

static void
add_item(KeyProbe *probe, ItemKind kind)
{
	binary_row_encode(&probe->row, probe->fields, probe->key);
	resetStringInfo(&probe->item);
	append_le32(&probe->item, (uint32) hash_of_bytes(bytes_of_buffer(&probe->row)));
	append_le32(&probe->item, probe->row.len);
	append_bytes(&probe->item, probe->row.data, probe->row.len);
	append_byte(&probe->item, kind);
	sorter_add(probe->sorter, bytes_of_buffer(&probe->item));
}

void
key_probe_add(KeyProbe *probe, const Value *fields)
{
	MemoryContext caller = MemoryContextSwitchTo(probe->context);

	for (int i = 0; i < probe->fields.count; i++)
		probe->key[i] = fields[probe->fields.items[i]->position];
	key_sieve_add(probe->sieve, probe->key);
	add_item(probe, ITEM_ADDED);
	MemoryContextSwitchTo(caller);
}

static void
add_stored_keys(KeyProbe *probe, const TableView *view, Filter *filter)
{
	ScanCounters counters = {0};
	ScanSpec spec = {view, view->schema->fields,
					 key_sieve_finish(probe->sieve, view->schema->fields), &counters,
					 .for_rewrite = true};
	BatchSource *rows;

	filter_add(spec.filter, filter);
	rows = scan_splits(&spec, plan_scan(&spec));
	for (Batch *batch; (batch = rows->next(rows)) != NULL;)
		for (int row = 0; row < batch->selection.count; row++)
		{
			for (int i = 0; i < probe->fields.count; i++)
				probe->key[i] = vector_value(batch_column(batch, probe->fields.items[i]->position),
											 batch->selection.rows[row]);
			add_item(probe, ITEM_STORED);
			probe->has_stored_keys = true;
		}
}

static const char *
describe_key(FieldArray fields, Bytes row, const TableView *view)
{
	const Value *values = binary_row_values(row, fields, view->schema->origin);
	StringInfo out = makeStringInfo();

	appendStringInfo(out, "(%s)=(", fields_describe(fields));
	for (int i = 0; i < fields.count; i++)
	{
		Bytes text = values[i].is_null ? bytes_of_string("null")
									   : value_text(&values[i], &fields.items[i]->type, TEXT_CAST,
													view->table->catalog.writer_zone);

		if (i > 0)
			appendStringInfoString(out, ", ");
		if (!bytes_are_text(text))
			text = bytes_of_string("...");
		append_bytes(out, text.data, text.size);
	}
	appendStringInfoChar(out, ')');
	return out->data;
}

static const char *
find_match(KeyProbe *probe, const TableView *view, int min_rows)
{
	StringInfo added = makeStringInfo();
	int rows = 0;

	if (!probe->has_stored_keys)
	{
		sorter_close(probe->sorter);
		return NULL;
	}
	sorter_sort(probe->sorter);
	for (Bytes item; (item = sorter_next(probe->sorter)).data != NULL;)
	{
		Bytes key = bytes_of(item.data + ITEM_HEADER_SIZE, item.size - ITEM_HEADER_SIZE - 1);

		if (item.data[item.size - 1] == ITEM_ADDED)
		{
			resetStringInfo(added);
			append_bytes(added, key.data, key.size);
			rows = 0;
		}
		else if (bytes_equal(key, bytes_of_buffer(added)) && ++rows == min_rows)
		{
			sorter_close(probe->sorter);
			return describe_key(probe->fields, bytes_of_buffer(added), view);
		}
	}
	return NULL;
}

const char *
key_probe_search(KeyProbe *probe, const TableView *view, Filter *filter, int min_rows)
{
	add_stored_keys(probe, view, filter);
	return find_match(probe, view, min_rows);
}
