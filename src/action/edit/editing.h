/* What the parts of edit_rows() share. */
#ifndef PAIMON_ACTION_EDIT_EDITING_H
#define PAIMON_ACTION_EDIT_EDITING_H

#include "action/edit/new_rows.h"
#include "action/edit/request.h"
#include "read/plan/split.h"
#include "write/file/bucket_target.h"

typedef struct Editing
{
	const TableView *view;
	const TableSchema *schema;
	EditMethod method;
	FileMaker *maker;
	NewValues *edits;
	NewRows *new_rows;
	Bitmap *marked;
	ScanSpec spec;	   /* for the rows that count */
	ScanSpec raw_spec; /* for those that the transaction has deleted too */
} Editing;

/* Until the commit gives it, this stands for the id of the transaction's snapshot. */
static inline int64
provisional_sequence(const TableView *view)
{
	return Max(view_snapshot_id(view), 0) + 1;
}

/* Has the transaction inserted the file's rows, so that their ids are not settled yet? */
static inline bool
has_provisional_row_ids(const TableView *view, const ManifestEntry *entry)
{
	return view->schema->row_tracking &&
		   entry->file.first_row_id >= (view->snapshot != NULL ? view->snapshot->next_row_id : 0);
}

static inline int64
segment_end_address(const Segment *segment)
{
	return segment->first_address + segment->anchor->file.row_count;
}

/* For one file beside the segment's. */
extern BucketTarget editing_target(const Editing *editing, const Segment *segment);

/* Reads every position, also those of deleted rows. */
extern BatchSource *editing_read_all(const Editing *editing, const Segment *segment,
									 FieldArray columns);

/* The rows that a stored deletion vector hides, by position. */
extern Bitmap *editing_stored_deletions(const Editing *editing, const Segment *segment);

/* Has the transaction deleted the row? */
extern bool editing_has_deleted(const Editing *editing, int64 address);

/* The row's edit, or NULL. Addresses must ascend, and the edit lasts until the next call. */
extern const RowEdit *editing_find(const Editing *editing, int64 address);

/* Puts the edit's values into a row that has one for each field. */
extern void editing_apply(const Editing *editing, const RowEdit *edit, Value *row);

#endif
