/*
 * UPDATE and DELETE of those rows of a primary-key table that a new record cannot change.
 *
 * Under most merge engines a record only adds to its key's row: it cannot overwrite a sum, set a
 * column to NULL or remove the row. Such a row is replaced instead. All records of its key are
 * taken away, and an UPDATE leaves one in their place, the replacement. That has the whole new row
 * and the old sequence number, so that any writer's next record builds on it.
 *
 * A statement rewrites no file. It adds the addresses of the old records to the transaction's
 * deleted rows, which scans skip, and writes its replacements to small files of their own. COMMIT
 * then turns the work of all statements into files that Java can read (settle.h).
 *
 * What must stay true:
 *
 * - After a replacement, no older record of its key is left at any level, be it a retraction or one
 *   of the transaction's own. Later records are numbered above it, and merge with it as usual.
 * - A replacement's file has the highest level that held the key. Java's compactions log a record
 *   when they lift it to some level. So a replacement at such a level is logged here, and one below
 *   it when it is lifted.
 * - Every replaced key is in a file that the statement adds, for COMMIT to compare with what others
 *   have written. So deleted keys get a file too, all of whose records are dead from the start.
 * - A column that the statement leaves alone keeps its stored value, and does not pass through
 *   PostgreSQL's types. Where those are lossy, an UPDATE comes here for that reason alone, and its
 *   rows go on to become records.
 */
#ifndef PAIMON_ACTION_REPLACE_EDITS_H
#define PAIMON_ACTION_REPLACE_EDITS_H

#include "table/manifest/paths.h"
#include "table/view.h"
#include "write/row_rules.h"

typedef struct KeyedEdits KeyedEdits;

/* Takes the records of an edit that needs no replacement, and the bucket of their key. */
typedef void (*RecordSink)(void *argument, const Records *records, int bucket);

typedef struct Replacements
{
	PartitionChangeArray changes; /* they only add files */
	Bitmap *dead; /* the addresses of the records of replaced rows; NULL if there are none */
} Replacements;

/* They live in the current context. The operation is OP_UPDATE or OP_DELETE. */
extern KeyedEdits *keyed_edits_create(const RowRules *rules, TableOperation operation,
									  const AddressBook *addresses);

/*
 * Copies the key of the row that a scan gave this address, and the values in which the new row
 * differs from it. new_row is NULL for a DELETE.
 */
extern void keyed_edits_add(KeyedEdits *edits, int64 address, const Value *old_row,
							const Value *new_row);

/* The view must hold every change of the transaction so far. */
extern Replacements keyed_edits_apply(KeyedEdits *edits, const TableView *view, FileMaker *maker,
									  RecordSink sink, void *argument);

#endif
