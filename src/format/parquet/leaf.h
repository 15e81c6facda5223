/* Reads one leaf of a nested column, entry by entry. */
#ifndef PAIMON_FORMAT_PARQUET_LEAF_H
#define PAIMON_FORMAT_PARQUET_LEAF_H

#include "format/parquet/pages.h"

typedef struct LeafReader
{
	const ParquetFooter *footer;
	const ParquetRowGroup *group; /* NULL before the first seek */
	int64 next_row;				  /* the first that no entry has been taken from */
	int64 chunk_entries_left;	  /* in pages that are still to come */
	int page_entries_left;		  /* that are not yet decoded */
	PageIndex index;			  /* empty until it is needed */
	int indexed_page;

	/* The decoded entries. Only those with the greatest definition level have a value. */
	int count;
	int next;
	int next_value;
	Vector values;
	uint32 repetitions[BATCH_ROWS];
	uint32 definitions[BATCH_ROWS];

	PageReader pages;
} LeafReader;

extern LeafReader *leaf_open(InputFile *file, const ParquetFooter *footer,
							 const ParquetField *field, const DataType *type, Levels greatest);

/* Moves forward, if need be, into the row group that holds the row. */
extern void leaf_enter_row_group(LeafReader *leaf, int64 row);

/* Moves forward to the row's first entry. */
extern void leaf_seek(LeafReader *leaf, int64 row);

/* Returns false at the end of the row group. Earlier values' bytes are lost. */
extern bool leaf_decode_more(LeafReader *leaf);

extern void leaf_fail_levels(const LeafReader *leaf) pg_attribute_noreturn();

static inline bool
leaf_has_entry(LeafReader *leaf)
{
	return likely(leaf->next < leaf->count) || leaf_decode_more(leaf);
}

/* The levels of the next entry, which must exist. */
static inline Levels
leaf_peek(LeafReader *leaf)
{
	if (!leaf_has_entry(leaf))
		leaf_fail_levels(leaf);
	return (Levels){leaf->repetitions[leaf->next], leaf->definitions[leaf->next]};
}

/* Takes the next entry, which must have these levels. Returns its value, or NULL. */
static inline Value
leaf_take(LeafReader *leaf, Levels expected)
{
	Levels levels = leaf_peek(leaf);

	if (levels.repetition != expected.repetition || levels.definition != expected.definition)
		leaf_fail_levels(leaf);
	leaf->next++;
	leaf->next_row += levels.repetition == 0;
	return levels.definition == leaf->pages.greatest.definition
			   ? vector_value(&leaf->values, leaf->next_value++)
			   : NULL_VALUE;
}

#endif
