#include "system/listing.h"

#include "table/schema/features.h"

#define ROWS_AT_ONCE 256

typedef struct ListingScan
{
	BatchSource source;
	const Listing *listing;
	const ScanSpec *spec;
	ItemArray items;
	int next_item;
	MemoryContext context; /* of the rows */
	const Value *rows[ROWS_AT_ONCE];
	Batch batch;
} ListingScan;

void
row_add_null(ListingRow *row)
{
	array_push(*row, NULL_VALUE);
}

void
row_add_integer(ListingRow *row, int64 number)
{
	array_push(*row, number == NULL_INTEGER ? NULL_VALUE : (Value){.integer = number});
}

void
row_add_bytes(ListingRow *row, Bytes bytes)
{
	array_push(*row, (Value){.bytes = bytes});
}

void
row_add_string(ListingRow *row, const char *string)
{
	array_push(*row, string == NULL ? NULL_VALUE : (Value){.bytes = bytes_of_string(string)});
}

FieldArray
listing_fields(const Listing *listing)
{
	const Origin *origin = origin_create("*", "a system table's definition");
	FieldArray fields = {0};

	for (const ListingColumn *column = listing->columns; column->name != NULL; column++)
	{
		const json_t *type = column->type[0] == '{'
								 ? document_parse(bytes_of_string(column->type), origin)
								 : document_build("s", column->type);
		Field *field = palloc(sizeof(Field));

		*field = (Field){fields.count, column->name, schema_parse_type(type, origin), fields.count};
		array_push(fields, field);
	}
	return fields;
}

static void
load_column(Batch *batch, int column, Vector *out)
{
	const ListingScan *scan = container_of(batch, ListingScan, batch);
	const Field *field = scan->spec->columns.items[column];
	VectorSpace *space = MemoryContextAlloc(scan->context, sizeof(VectorSpace));

	for (int row = 0; row < batch->row_count; row++)
		space_store(space, field->type.layout, row, scan->rows[row][field->position]);
	*out = space_vector(space, field->type.layout, batch->row_count);
}

static int
describe_next_items(ListingScan *scan)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->context);
	int count = 0;

	MemoryContextReset(scan->context);
	while (count < ROWS_AT_ONCE && scan->next_item < scan->items.count)
	{
		ListingRow row = {0};

		CHECK_FOR_INTERRUPTS();
		scan->listing->describe(scan->spec->view, scan->items.items[scan->next_item++], &row);
		if (row.count > 0)
			scan->rows[count++] = row.items;
	}
	MemoryContextSwitchTo(caller);
	return count;
}

static Batch *
next_batch(BatchSource *source)
{
	ListingScan *scan = container_of(source, ListingScan, source);

	for (int count; (count = describe_next_items(scan)) > 0;)
	{
		batch_reset(&scan->batch, count);
		filter_apply(scan->spec->filter, &scan->batch);
		if (scan->batch.selection.count > 0)
			return &scan->batch;
	}
	return NULL;
}

BatchSource *
listing_open(const Listing *listing, const ScanSpec *spec)
{
	ListingScan *scan = palloc(sizeof(ListingScan));

	require_listable(spec->view->schema);
	*scan = (ListingScan){.source.next = next_batch,
						  .listing = listing,
						  .spec = spec,
						  .items = listing->list(spec->view),
						  .context = context_create("Paimon system table rows")};
	batch_init(&scan->batch, spec->columns.count, load_column);
	return &scan->source;
}
