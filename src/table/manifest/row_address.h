/*
 * Numbers the rows of one snapshot, so that a scan can name them to a delete.
 *
 * PostgreSQL hands a row from the scan to the DELETE as a ctid, which has no room for a file's
 * name. So each row gets a number, its address, and a transaction keeps its deleted rows as one
 * bitmap of addresses. The AddressBook turns those back into positions in files, for the deletion
 * vectors.
 *
 * In a Data Evolution table a row's address is its row id. In other tables each file gets the next
 * free range when it is first scanned, so an address means nothing outside its book.
 */
#ifndef PAIMON_TABLE_MANIFEST_ROW_ADDRESS_H
#define PAIMON_TABLE_MANIFEST_ROW_ADDRESS_H

#include "table/manifest/manifest.h"
#include "table/schema/schema.h"

/* So that an address fits in a ctid. */
#define ROW_ADDRESS_LIMIT (INT64CONST(1) << 47)
#define NO_ADDRESS (-1)

/*
 * The data file whose deletion vector covers a range of addresses. Under Data Evolution several
 * files hold columns of the same rows, and only one of them has it.
 */
typedef struct Anchor
{
	int64 first_address;
	int64 row_count;
	Bytes partition;
	int64 bucket;
	const char *file_name;
} Anchor;

typedef struct AddressBook
{
	MemoryContext context;
	ArrayOf(const Anchor *) anchors;
	Map *by_file_name;
	int64 next_address;
} AddressBook;

extern AddressBook *address_book_create(void);

/* The address of the file's first row, or NO_ADDRESS if it has none yet. */
extern int64 address_book_find(const AddressBook *book, const ManifestEntry *anchor);

/* The same, but gives the file its addresses if it has none. */
extern int64 address_book_assign(AddressBook *book, const TableSchema *schema,
								 const ManifestEntry *anchor);

/* The file that an address of the book lies in. Only for a table with a primary key. */
extern const Anchor *address_book_anchor(const AddressBook *book, int64 address);

/* For a file that replaces another, and has each of its rows at the same position. */
extern void address_book_pass_on(AddressBook *book, const ManifestEntry *anchor,
								 int64 first_address);

#endif
