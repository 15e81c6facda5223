/* Ties changes of Paimon tables to transactions. It has our only transaction callbacks. */
#ifndef PAIMON_FDW_XACT_TRANSACTION_H
#define PAIMON_FDW_XACT_TRANSACTION_H

#include "fdw/xact/write_set.h"

/* Fails if no transaction may change the table through this binding. */
extern void require_changeable(const Binding *binding);

/* Fails unless this transaction may change the table. Otherwise as snapshot_ref_for_writing(). */
extern SnapshotRef *transaction_begin_write(const Binding *binding);

/* Keeps the statement's text, which may hold a password, out of the log if the commit fails. */
extern void transaction_hide_statement(void);

extern void install_transaction_callbacks(void);

#endif
