#include "table/manifest/row_address.h"

AddressBook *
address_book_create(void)
{
	AddressBook *book = palloc0(sizeof(AddressBook));

	book->context = CurrentMemoryContext;
	book->by_file_name = map_create();
	return book;
}

/* The name, a NUL and the partition. A table migrated from Hive repeats names across partitions. */
static Bytes
qualified_name(const ManifestEntry *entry)
{
	size_t length = strlen(entry->file.name) + 1;
	uint8 *key = palloc(length + entry->partition.size);

	memcpy(key, entry->file.name, length);
	memcpy(key + length, entry->partition.data, entry->partition.size);
	return bytes_of(key, length + entry->partition.size);
}

int64
address_book_find(const AddressBook *book, const ManifestEntry *anchor)
{
	const Anchor *known =
		book->anchors.count > 0 ? map_get(book->by_file_name, qualified_name(anchor)) : NULL;

	return known != NULL ? known->first_address : NO_ADDRESS;
}

void
address_book_pass_on(AddressBook *book, const ManifestEntry *anchor, int64 first_address)
{
	MemoryContext caller = MemoryContextSwitchTo(book->context);
	Bytes key = qualified_name(anchor);
	Anchor *added = palloc(sizeof(Anchor));

	*added =
		(Anchor){first_address, anchor->file.row_count,
				 bytes_of(key.data + key.size - anchor->partition.size, anchor->partition.size),
				 anchor->bucket, (const char *) key.data};
	array_push(book->anchors, added);
	map_put(book->by_file_name, key, added);
	MemoryContextSwitchTo(caller);
}

int64
address_book_assign(AddressBook *book, const TableSchema *schema, const ManifestEntry *anchor)
{
	int64 first = address_book_find(book, anchor);

	if (first != NO_ADDRESS)
		return first;
	first = schema->data_evolution ? anchor->file.first_row_id : book->next_address;
	if (first < 0 || anchor->file.row_count > ROW_ADDRESS_LIMIT - first)
		fail_unsupported("delete from", schema->origin->table, "a row id of 2^47 or more");
	address_book_pass_on(book, anchor, first);
	book->next_address = first + anchor->file.row_count;
	return first;
}

/* No file of such a table has row ids or inherits addresses, so the anchors are in order. */
const Anchor *
address_book_anchor(const AddressBook *book, int64 address)
{
	int low = 0;

	for (int high = book->anchors.count; low < high;)
	{
		int middle = low + (high - low) / 2;

		if (book->anchors.items[middle]->first_address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == 0 || address >= book->next_address)
		elog(ERROR, "row address " INT64_FORMAT " is of no file", address);
	return book->anchors.items[low - 1];
}
