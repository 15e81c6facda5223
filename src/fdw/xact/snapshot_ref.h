/*
 * A counted reference to one snapshot of a Paimon table, with the schema that goes with it.
 *
 * PostgreSQL's isolation levels are kept by sharing references. All scans of a statement share one,
 * and so do all statements of a transaction under REPEATABLE READ. At any level, a statement that
 * writes shares its own with whatever it calls, and a write set keeps it for the rest of the
 * transaction. A foreign table that travels in time shares with nobody.
 *
 * A reference lives in memory only. It does not keep anybody from expiring the snapshot.
 */
#ifndef PAIMON_FDW_XACT_SNAPSHOT_REF_H
#define PAIMON_FDW_XACT_SNAPSHOT_REF_H

#include "fdw/foreign/binding.h"
#include "table/view.h"

#include "lib/ilist.h"
#include "utils/snapshot.h"

typedef enum SnapshotUse
{
	USE_READ,
	USE_WRITE, /* by a running statement */
	USE_WRITE_SET
} SnapshotUse;

typedef struct SnapshotRef
{
	Table *table;
	const TableSchema *schema;
	const TableSnapshot *snapshot;	   /* NULL if the table has none */
	const SecondBranch *second_branch; /* or NULL */
	AddressBook *addresses;			   /* by which a ctid names one of the snapshot's rows */
	Guard *guard;
	int users[USE_WRITE_SET + 1];

	/* Private. */
	dlist_node link;
	MemoryContext context;
	const char *location;
	bool is_shared;		/* it is in the list that other statements search */
	Snapshot statement; /* PostgreSQL's snapshot of the statement that took it; or NULL */
} SnapshotRef;

/* Each of these holds the reference until the current context is reset. statement may be NULL. */
extern SnapshotRef *snapshot_ref_for_reading(const Binding *binding, Snapshot statement);

/* Waits for the table's other writers in this cluster first. */
extern SnapshotRef *snapshot_ref_for_writing(const Binding *binding);

/* For a dry run. It takes no lock, but is shared as a writer's would be. */
extern SnapshotRef *snapshot_ref_for_dry_run(const Binding *binding);

/* Holds it once more. */
extern void snapshot_ref_retain(SnapshotRef *ref, SnapshotUse use);

/* As snapshot_ref_for_writing(), for a table that this transaction has just created. */
extern void snapshot_ref_for_new_table(const Binding *binding);

/* Ends all sharing. A reference that is still held stays valid. */
extern void snapshot_refs_end_transaction(void);

#endif
