/* The new values of one UPDATE, by row address, in bounded memory. */
#ifndef PAIMON_ACTION_EDIT_NEW_VALUES_H
#define PAIMON_ACTION_EDIT_NEW_VALUES_H

#include "base/sorter.h"
#include "table/schema/schema.h"
#include "vector/bitmap.h"

/* Above every address. */
#define NO_MORE_EDITS PG_INT64_MAX

/* What becomes of one row. Its other columns stay as they are stored. */
typedef struct RowEdit
{
	int64 address;
	bool *is_set; /* by field, as are the values */
	Value *values;
} RowEdit;

typedef struct NewValues
{
	const TableSchema *schema;
	Bitmap *addresses;
	bool *is_set; /* by field: in any of them */
	RowEdit current;

	/* Private. */
	Sorter *sorter;
	StringInfoData item;
} NewValues;

/* They live in the current context. */
extern NewValues *new_values_create(const TableSchema *schema);

/* In any order, but each address only once. It copies the values. */
extern void new_values_add(NewValues *edits, const RowEdit *edit);

/* Each makes the edit with the next higher address the current one. */
extern void new_values_begin_reading(NewValues *edits);
extern void new_values_advance(NewValues *edits);

#endif
