/*
 * What the current transaction has done to a Paimon table, and has not published yet.
 *
 * Paimon has no transactions, only snapshots. So a statement writes its new files at once, where no
 * snapshot names them, and records what it did as a step of the write set. The transaction's later
 * statements see the base snapshot with those steps laid over it. COMMIT turns the steps into
 * snapshots (fdw/xact/publishing.h), and a rollback removes their files.
 *
 * What must stay true:
 *
 * - A transaction has at most one write set, since Paimon cannot commit to two tables at once. It
 *   exists for exactly as long as it has a step.
 * - All steps are made from one snapshot, the base, and row addresses are those of its reference.
 * - A step begins before its first file is created, so that an error at any point removes the file.
 * - Steps form a stack, and so do their changes. Rolling back a subtransaction pops the newest.
 * - A statement sees only the steps of earlier commands, as it would see only their heap tuples.
 * - No function that each statement calls may walk all steps, since a driver's batch can have a
 *   hundred thousand. A scan still reads those earlier files that may hold its keys.
 */
#ifndef PAIMON_FDW_XACT_WRITE_SET_H
#define PAIMON_FDW_XACT_WRITE_SET_H

#include "commit/commit.h"
#include "fdw/xact/snapshot_ref.h"

typedef enum StepKind
{
	/*
	 * A compaction that a later step needs, of files that are not the change's own. It alters no
	 * row, so it is published first, and does no harm if nothing follows.
	 */
	STEP_PRELUDE,

	/* These make up the change. It is an OVERWRITE if any step overwrites or empties. */
	STEP_APPEND,  /* INSERT, and UPDATE or DELETE by primary key */
	STEP_COLUMNS, /* an UPDATE under Data Evolution, whose files streaming readers can do without */
	STEP_OVERWRITE, /* any other that removes or replaces stored rows */
	STEP_EMPTY,		/* TRUNCATE and drop_partition(), after which new rows may follow */

	STEP_COMPACT,
	STEP_CONFIRM,
	STEP_TAG,
	STEP_SCHEMA
} StepKind;

#define STEP_KIND_COUNT (STEP_SCHEMA + 1)

typedef struct WriteSet WriteSet;

/* What one statement or call has done. */
typedef struct Step
{
	WriteSet *set;
	MemoryContext context; /* what the step refers to must live here */
	StepKind kind;
	TableOperation operation; /* for the snapshot to name; OP_READ if it has none of those */
	CommandId command;
	CommandId last_command; /* of this step and all before it, since a trigger's come in between */
	SubTransactionId subtransaction;
	StagedFiles *staged;

	Bitmap *deleted;   /* the addresses of rows that COMMIT is to mark or leave out; or NULL */
	Bitmap *updated;   /* of the rows that an UPDATE without a primary key has changed; or NULL */
	bool is_rewriting; /* its statement rewrites the deleted rows' files instead */
	int process_count; /* that may share the writing of the deletion vectors; or 0 */
	OperationSet guarded;	/* of that deletion, or of the schema; as in a Premise */
	bool needs_count_check; /* as in a Commit */
	int64 batch_size;		/* of an expiry: partitions for each snapshot; 0 for all in one */

	const char *tag;
	const TableSnapshot *tagged; /* NULL if the tag is to be deleted */
	const TableSchema *schema;	 /* to publish; or NULL */
	const ResumePoint *confirmed;
} Step;

typedef ArrayOf(Step *) StepArray;

typedef struct StepChange
{
	const Step *step;
	const PartitionChange *change;
} StepChange;

/* Rows that a running statement has taken, and has not put into files yet. */
typedef struct BufferedRows
{
	const Step *step;
	CmdType operation;
	void (*flush)(void *argument); /* writes them, and adds the changes to the step */
	void *argument;
} BufferedRows;

struct WriteSet
{
	MemoryContext context;
	SnapshotRef *base;
	StepArray steps;
	int step_counts[STEP_KIND_COUNT];
	ArrayOf(StepChange) changes; /* in the order in which they were added */
	Overlay *overlay;			 /* the same, as scans and writers need them */
	Bitmap *deleted;			 /* by all steps; NULL if there never was a deletion */
	ArrayOf(BufferedRows) buffers;
	bool prelude_may_be_visible; /* its files then stay, even if the transaction aborts */
};

/* NULL if the transaction has changed no table. */
extern WriteSet *write_set_current(void);

/* Each of these takes any reference, also one that is the base of no write set. */
extern StepArray write_set_steps(const SnapshotRef *ref);

/* The schema with the options that the transaction has set. */
extern const TableSchema *write_set_schema(const SnapshotRef *ref);

/* The table with the steps from before the command; with all of them, for InvalidCommandId. */
extern TableView *write_set_view(const SnapshotRef *ref, Table *table, CommandId command);

/* Has the running statements of earlier commands write their rows, so that a trigger sees them. */
extern void write_set_flush(const SnapshotRef *ref, CommandId command);

/* Fails if the set has steps that cannot be published together with a new one of this kind. */
extern void require_compatible_step(const WriteSet *set, const SnapshotRef *ref, StepKind kind);

/* It makes that check. */
extern Step *step_begin(SnapshotRef *ref, StepKind kind, CommandId command);
extern void step_add_change(const Step *step, const PartitionChange *change);

/* The rows must stay until write_set_flush() asks for them, or their step is rolled back. */
extern void step_buffer_rows(BufferedRows rows);

/* A step for deleting by deletion vectors, which are written only at COMMIT. It asks the guard. */
extern Step *step_begin_deletion(SnapshotRef *ref, CommandId command);

/* One for deleting by rewriting files, which its statement must do before it ends. */
extern Step *step_begin_rewriting(SnapshotRef *ref, CommandId command);

extern bool write_set_has_deleted(const SnapshotRef *ref, int64 address);

/* Returns false if the transaction has deleted the row already. */
extern bool step_delete_row(Step *step, int64 address);

/* None of them may have been deleted. With a primary key, they are the records of replaced rows. */
extern void step_delete_rows(Step *step, const Bitmap *addresses);

/* Takes back the steps of this subtransaction and its children. It raises no error. */
extern void write_set_roll_back(SubTransactionId subtransaction);

/* Forgets all steps, and leaves their files in place. */
extern void write_set_forget(void);

#endif
