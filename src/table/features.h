/* Refuses, by name, the table features that we would get wrong. */
#ifndef PAIMON_TABLE_FEATURES_H
#define PAIMON_TABLE_FEATURES_H

#include "table/options.h"

/* Each check includes those above it. */
extern void require_listable(const TableSchema *schema);
extern void require_readable(const TableSchema *schema);
extern void require_committable(const TableSchema *schema);
extern void require_data_writable(const TableSchema *schema);
extern void require_taggable(const TableSchema *schema);

/* For adding and dropping partitions. */
extern void require_no_metastore(const TableSchema *schema);

extern const Refusal *refusal_by_types(const TableSchema *schema);

#endif
