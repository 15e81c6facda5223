/* The changes of the current transaction, which are published when it commits. */
#ifndef PAIMON_FDW_XACT_TRANSACTION_H
#define PAIMON_FDW_XACT_TRANSACTION_H

#include "fdw/xact/snapshot_ref.h"

typedef enum StepKind
{
	STEP_APPEND,
	STEP_OVERWRITE, /* deletes by vectors, rescales, drops and restores */
	STEP_COMPACT,
	STEP_CONFIRM,
	STEP_TAG,
	STEP_SCHEMA
} StepKind;

/* What one statement or call has done. A rollback takes back whole steps, the newest first. */
struct Step
{
	MemoryContext context; /* what it refers to must live here */
	StepKind kind;
	CommandId command;
	SubTransactionId subtransaction;
	StagedFiles *staged;
	Bitmap *deleted;			   /* NULL if it deletes no rows */
	OperationSet guarded;		   /* of that deletion, or of the schema */
	bool needs_count_check;		   /* as in ChangeSet */
	int64 batch_size;			   /* of an expiration; 0 if all partitions go in one snapshot */
	struct RowWriter *open_writer; /* while it holds rows that are not in files yet */

	const char *tag;
	const TableSnapshot *tagged; /* NULL if the tag is to be deleted */
	const TableSchema *schema;	 /* to publish; or NULL */
	const ResumePoint *confirmed;
};

/* Fails if no transaction may change the table through this binding. */
extern void require_changeable(const Binding *binding);

/* Fails unless the transaction may change the table. Otherwise as pin_for_writing(). */
extern Pin *transaction_begin_write(const Binding *binding);

/* The table with the transaction's changes from before the command; all, for InvalidCommandId. */
extern TableView *transaction_view(const Pin *pin, Table *table, CommandId command);

/* The schema with the options that the transaction has set. */
extern const TableSchema *transaction_schema(const Pin *pin);

/* Call this before writing any file, so that an error removes it. */
extern Step *step_begin(Pin *pin, StepKind kind, CommandId command);
extern void step_add_change(Pin *pin, const Step *step, const PartitionChange *change);

/* A step for deleting by vectors. It asks the guard. */
extern Step *step_begin_deletion(Pin *pin, CommandId command);

/* Returns false if the transaction has deleted the row already. */
extern bool step_delete_row(Pin *pin, Step *step, int64 address);

/* None of the rows may have been deleted. */
extern void step_delete_rows(Pin *pin, Step *step, const Bitmap *addresses);

/* Keeps the statement's text, which may hold a password, out of the log if the commit fails. */
extern void transaction_hide_statement(void);

extern void install_transaction_callbacks(void);

#endif
