#include "read/column/managed_blob_column.h"

#include "format/blob/reader.h"
#include "read/column/blob_column.h"
#include "read/column/derived_column.h"
#include "table/manifest/paths.h"
#include "vector/nested.h"

#define DESCRIPTOR_VERSION 2
#define DESCRIPTOR_MAGIC UINT64CONST(0x424C4F4244455343)

/* As Java's BlobDescriptor serializes it. */
typedef struct Descriptor
{
	Bytes address;
	int64 offset;
	int64 size;
} Descriptor;

typedef struct ManagedBlobColumn
{
	ColumnReader reader;
	const ScanSpec *spec;
	const Origin *origin; /* of the data file */
	const DataType *type;

	ColumnReader *descriptors;
	Vector loaded; /* the descriptors of the rows from first_loaded up to end_loaded */
	int64 first_loaded;
	int64 end_loaded;

	MemoryContext pack_context;
	Bytes pack_address; /* of the open pack */
	InputFile *pack;

	BlobBatch batch;
} ManagedBlobColumn;

static Descriptor
parse_descriptor(Bytes bytes, const Origin *origin)
{
	Cursor cursor = cursor_over(bytes, origin);
	int version = cursor_byte(&cursor);
	Descriptor descriptor;

	if (version != DESCRIPTOR_VERSION)
		fail_unsupported_file(origin, "version %d of a blob's descriptor", version);
	if (cursor_le64(&cursor) != DESCRIPTOR_MAGIC)
		fail_damaged(origin, "a blob's descriptor lacks its magic number");
	descriptor.address = cursor_take(&cursor, cursor_le32(&cursor));
	descriptor.offset = (int64) cursor_le64(&cursor);
	descriptor.size = (int64) cursor_le64(&cursor);
	if (descriptor.offset < 0 || descriptor.size < 0)
		fail_damaged(origin, "a blob's descriptor has an impossible range");
	return descriptor;
}

/* Takes the last component off a path. */
static const char *
cut_name(char *path)
{
	char *slash = strrchr(path, '/');

	if (slash == NULL)
		return "";
	*slash = '\0';
	return slash + 1;
}

/*
 * A pack lies in a bucket of the row's partition. The rest of its address is how the writer reached
 * the table, and is not followed: it could lead anywhere.
 */
static const Origin *
pack_origin(const ManagedBlobColumn *column, Bytes address)
{
	char *path =
		bytes_are_text(address) ? pnstrdup((const char *) address.data, address.size) : pstrdup("");
	const char *name = cut_name(path);
	const char *bucket = cut_name(path);
	char *partition = pstrdup(column->origin->path);

	if (!string_ends_with(name, ".managed.blob") || !string_starts_with(bucket, "bucket-"))
		fail_unsupported_file(column->origin, "a blob that lies outside the table's own files");
	cut_name(partition);
	cut_name(partition);
	return table_file(column->spec->view->table, partition, bucket, name);
}

static Value
fetch_blob(ManagedBlobColumn *column, Value stored)
{
	Descriptor descriptor;

	if (stored.is_null)
		return stored;
	CHECK_FOR_INTERRUPTS();
	descriptor = parse_descriptor(stored.bytes, column->origin);
	if (column->pack == NULL || !bytes_equal(descriptor.address, column->pack_address))
	{
		MemoryContext caller = MemoryContextSwitchTo(column->pack_context);

		column->pack = NULL;
		MemoryContextReset(column->pack_context);
		column->pack_address = bytes_copy(descriptor.address);
		column->pack = input_open(column->spec->view->table->catalog.storage,
								  pack_origin(column, descriptor.address));
		MemoryContextSwitchTo(caller);
	}
	return (Value){.bytes = blob_read_at(column->pack, descriptor.offset, descriptor.size)};
}

/* Takes the next element or map value of a collection, and gives the key before it. */
static Value
next_item(const DataType *type, Cursor *items, Value *key)
{
	if (type->kind == TYPE_MAP)
		*key = nested_next(items, type->members.items[0].type->layout);
	return nested_next(items, LAYOUT_BYTES);
}

static Value
fetch_value(ManagedBlobColumn *column, Value stored)
{
	const DataType *type = column->type;
	StringInfo out;

	if (stored.is_null || type->kind == TYPE_BLOB)
		return fetch_blob(column, stored);
	out = makeStringInfo();
	for (Cursor items = cursor_over(stored.bytes, column->origin); cursor_remaining(&items) > 0;)
	{
		Value key = NULL_VALUE;
		Value blob = fetch_blob(column, next_item(type, &items, &key));

		if (type->kind == TYPE_MAP)
			nested_append(out, type->members.items[0].type->layout, &key);
		nested_append(out, LAYOUT_BYTES, &blob);
	}
	return (Value){.bytes = bytes_of_buffer(out)};
}

/*
 * What a blob adds to a batch's size. It is capped so that a damaged size cannot overflow the sum.
 */
static int64
blob_weight(const ManagedBlobColumn *column, Value stored)
{
	int64 size = stored.is_null ? 0 : parse_descriptor(stored.bytes, column->origin).size;

	return Min(size, BLOB_BATCH_BYTES);
}

static int64
value_weight(const ManagedBlobColumn *column, Value stored)
{
	int64 total = 0;
	Value key;

	if (stored.is_null || column->type->kind == TYPE_BLOB)
		return blob_weight(column, stored);
	for (Cursor items = cursor_over(stored.bytes, column->origin); cursor_remaining(&items) > 0;)
		total += blob_weight(column, next_item(column->type, &items, &key));
	return total;
}

static void
load_descriptors(ManagedBlobColumn *column, int64 position)
{
	Selection all;
	int64 span;

	if (position < column->end_loaded)
		return;
	span = column->descriptors->span(column->descriptors, position);
	all.count = (int) Min(span, BATCH_ROWS);
	for (int row = 0; row < all.count; row++)
		all.rows[row] = (RowNumber) row;
	column->descriptors->read(column->descriptors, position, all.count, &all, &column->loaded);
	column->first_loaded = position;
	column->end_loaded = position + all.count;
}

static Value
stored_value(const ManagedBlobColumn *column, int64 position)
{
	Assert(position >= column->first_loaded && position < column->end_loaded);
	return vector_value(&column->loaded, (int) (position - column->first_loaded));
}

static int64
span_blobs(ColumnReader *reader, int64 position)
{
	ManagedBlobColumn *column = container_of(reader, ManagedBlobColumn, reader);
	int64 end = position;

	load_descriptors(column, position);
	for (int64 total = 0; total < BLOB_BATCH_BYTES && end < column->end_loaded; end++)
		total += value_weight(column, stored_value(column, end));
	return end - position;
}

static Value
fetch_row(ColumnReader *reader, int64 position)
{
	ManagedBlobColumn *column = container_of(reader, ManagedBlobColumn, reader);

	return fetch_value(column, stored_value(column, position));
}

static void
read_blobs(ColumnReader *reader, int64 position, int count, const Selection *selection, Vector *out)
{
	ManagedBlobColumn *column = container_of(reader, ManagedBlobColumn, reader);

	load_descriptors(column, position);
	blob_batch_read(&column->batch, fetch_row, reader, position, count, selection, out);
}

ColumnReader *
managed_blob_column(const ScanSpec *spec, const ManifestEntry *entry, ColumnReader *descriptors,
					const DataType *type)
{
	ManagedBlobColumn *column = palloc0(sizeof(ManagedBlobColumn));

	column->reader = (ColumnReader){span_blobs, read_blobs, describe_as_unknown};
	column->spec = spec;
	column->origin = data_file_origin(spec->view->table, spec->view->schema, entry);
	column->type = type;
	column->descriptors = descriptors;
	column->pack_context = context_create("Paimon blob pack");
	column->batch.context = context_create("Paimon blobs");
	return &column->reader;
}
