/* What edit_rows() is to do. See action/edit/edit.h. */
#ifndef PAIMON_ACTION_EDIT_REQUEST_H
#define PAIMON_ACTION_EDIT_REQUEST_H

#include "action/edit/new_values.h"

typedef enum EditMethod
{
	EDIT_BY_MARKING,
	EDIT_BY_COLUMN_FILES,
	EDIT_BY_REWRITING,
	EDIT_KEEPING_POSITIONS /* by rewriting, while addresses must stay valid */
} EditMethod;

typedef struct EditRequest
{
	EditMethod method;
	NewValues *edits;	  /* it uses them up. Those of rows that the view lacks have no effect. */
	const Bitmap *doomed; /* when rewriting: deleted rows whose files are to be replaced too */
	uint32 conditions_without_job; /* for the premises */
} EditRequest;

#endif
