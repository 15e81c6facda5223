/* Raises the refusal of an option that rules out listing, reading or committing to a table. */
#ifndef PAIMON_TABLE_SCHEMA_FEATURES_H
#define PAIMON_TABLE_SCHEMA_FEATURES_H

#include "table/schema/options.h"

/* Each check includes those above it. */
extern void require_listable(const TableSchema *schema);
extern void require_readable(const TableSchema *schema);
extern void require_committable(const TableSchema *schema);

#endif
