/* Edits one file of an append table without Data Evolution. */
#ifndef PAIMON_ACTION_EDIT_FILE_REWRITE_H
#define PAIMON_ACTION_EDIT_FILE_REWRITE_H

#include "action/edit/editing.h"

/* Adds to the change the file's removal and, unless no row is left, its successor. */
extern void rewrite_file(const Editing *editing, const Segment *segment, PartitionChange *change);

/* Leaves the file as it is. Its edited rows are marked, and become new rows. */
extern void take_out_edited_rows(const Editing *editing, const Segment *segment);

#endif
