/* Finds the rows that "DELETE FROM relation WHERE predicate" would delete. */
#ifndef PAIMON_FDW_FUNCTIONS_SEARCH_H
#define PAIMON_FDW_FUNCTIONS_SEARCH_H

#include "table/schema/schema.h"
#include "vector/bitmap.h"

typedef struct Search Search;

/* Fails unless the predicate is one condition and nothing more. */
extern Search *search_parse(Oid relation, const TableSchema *schema, const char *predicate);

/* Runs with the caller's rights. Adds the addresses of the rows to the bitmap. */
extern void search_run(Search *search, Bitmap *rows);

/* The statement as errors quote it. */
extern const char *search_text(const Search *search);

#endif
