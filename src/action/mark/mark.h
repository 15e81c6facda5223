/* Deletes rows of an append table by changing its deletion vectors, and nothing else. */
#ifndef PAIMON_ACTION_MARK_MARK_H
#define PAIMON_ACTION_MARK_MARK_H

#include "table/manifest/paths.h"
#include "table/view.h"

/* The number of data files whose deletion vectors change if these addresses are deleted. */
extern int64 count_touched_files(const AddressBook *addresses, const Bitmap *rows);

/*
 * What a delete takes for granted where no streaming job is active. By default, a row that was
 * inserted meanwhile might be one that the user wants gone.
 */
extern uint32 conditions_of_delete(void);

/* Writes the index files for the view's deleted rows. Each change gets a copy of the premise. */
extern PartitionChangeArray write_deletions(const TableView *view, FileMaker *maker,
											Premise premise, int process_count);

#endif
