/*
 * A listing is a system table whose rows describe metadata, such as $files. It first lists small
 * items, and then describes each as a row.
 */
#ifndef PAIMON_SYSTEM_LISTING_H
#define PAIMON_SYSTEM_LISTING_H

#include "read/plan/split.h"

typedef struct ListingColumn
{
	const char *name; /* NULL after the last */
	const char *type; /* as in a schema file */
} ListingColumn;

typedef ArrayOf(const void *) ItemArray;

typedef ArrayOf(Value) ListingRow;

/* Rows are made a few at a time, since they are much larger than the items that they describe. */
typedef struct Listing
{
	const ListingColumn *columns;
	ItemArray (*list)(const TableView *view);

	/* Appends a value for each column; or none, if the item has gone since it was listed. */
	void (*describe)(const TableView *view, const void *item, ListingRow *row);
} Listing;

extern FieldArray listing_fields(const Listing *listing);

/* The spec's columns are among those fields. The source lives in the current context. */
extern BatchSource *listing_open(const Listing *listing, const ScanSpec *spec);

/* For describe(). NULL_INTEGER and a NULL string become NULL. */
extern void row_add_null(ListingRow *row);
extern void row_add_integer(ListingRow *row, int64 number);
extern void row_add_string(ListingRow *row, const char *string);
extern void row_add_bytes(ListingRow *row, Bytes bytes);

#endif
