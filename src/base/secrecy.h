/*
 * A partition's values are those of columns, and a data file's path has them too. So errors must
 * not show either to a role that cannot read the table. A write can meet any partition, even one
 * that the role's view or policy hides, and it does so until COMMIT.
 */
#ifndef PAIMON_BASE_SECRECY_H
#define PAIMON_BASE_SECRECY_H

#include "base/base.h"

/* Has such a role written in this transaction? */
extern bool partitions_are_secret;

/* The error's text if that has a data file's path; or NULL. */
extern const char *text_with_path(const ErrorData *error);

/*
 * For a PG_CATCH block. An error with such a path is replaced, and only the server's log gets it.
 */
extern void rethrow_without_path(const char *table);

/* Does the work, and that with its error if partitions are secret. */
extern void run_keeping_secrets(const char *table, void (*work)(void *argument), void *argument);

#endif
