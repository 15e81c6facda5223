/*
 * Keeps a table at one snapshot for as long as that must look fixed: for a statement, for a
 * transaction under REPEATABLE READ, and from a transaction's first change to its end.
 */
#ifndef PAIMON_FDW_XACT_SNAPSHOT_REF_H
#define PAIMON_FDW_XACT_SNAPSHOT_REF_H

#include "fdw/foreign/binding.h"
#include "table/view.h"

#include "lib/ilist.h"
#include "nodes/plannodes.h"
#include "utils/snapshot.h"

typedef struct Step Step;

typedef struct PendingChange
{
	const PartitionChange *change;
	CommandId command;
	SubTransactionId subtransaction;
} PendingChange;

typedef struct Pin
{
	dlist_node link;
	MemoryContext context;
	const char *location;
	Table *table;
	const TableSchema *schema;
	const TableSnapshot *snapshot;
	const SecondBranch *second_branch; /* or NULL */
	AddressBook *addresses;
	Guard *guard;

	bool is_shared;		/* other statements may find it */
	Snapshot statement; /* PostgreSQL's snapshot of the statement that took it */
	int users;
	int writers; /* among the users */
	bool held_by_transaction;

	/* The transaction's changes. fdw/xact/transaction.c keeps them. */
	ArrayOf(Step *) steps;
	ArrayOf(PendingChange) changes;
	Bitmap *deleted; /* by all steps; NULL if there never was any */
} Pin;

/* Each holds the pin until the current context is reset. statement may be NULL. */
extern Pin *pin_for_reading(const Binding *binding, Snapshot statement);

/* Waits for other writers of the table in this cluster. */
extern Pin *pin_for_writing(const Binding *binding);

/* Only waits for them, and keeps them out until the transaction ends. */
extern void lock_out_writers(const Table *table);

/* The same for FOR UPDATE and FOR SHARE, since a single row cannot be locked. */
extern void lock_all_rows(const Table *table, const PlanRowMark *mark);

/* Takes no lock, but as for a writer, every statement that starts meanwhile shares the pin. */
extern Pin *pin_for_rehearsal(const Binding *binding);

/* The pin that has the transaction's changes, or NULL. */
extern Pin *pin_with_steps(void);

extern void pins_end_transaction(void);

#endif
