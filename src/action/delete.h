/* Deletes rows of an append table by changing its deletion vectors, and nothing else. */
#ifndef PAIMON_ACTION_DELETE_H
#define PAIMON_ACTION_DELETE_H

#include "table/manifest/paths.h"
#include "table/view.h"

/* The number of data files whose deletion vectors change if these addresses are deleted. */
extern int64 count_touched_files(const AddressBook *addresses, const Bitmap *rows);

/* Writes the index files for the view's deleted rows. "guarded" goes into each premise. */
extern PartitionChangeArray write_deletions(const TableView *view, FileMaker *maker,
											OperationSet guarded, int process_count);

#endif
