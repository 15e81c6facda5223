/* What a name such as t$snapshots or t$branch_dev$ro asks for. */
#ifndef PAIMON_SYSTEM_SYSTEM_TABLE_H
#define PAIMON_SYSTEM_SYSTEM_TABLE_H

#include "system/listing.h"

typedef enum SystemTableKind
{
	SYSTEM_TABLE_NONE,
	SYSTEM_TABLE_ROW_TRACKING,
	SYSTEM_TABLE_READ_OPTIMIZED,
	SYSTEM_TABLE_AUDIT_LOG,
	SYSTEM_TABLE_LISTING
} SystemTableKind;

/* A table itself, or one of its system tables. */
typedef struct SystemTable
{
	const char *suffix; /* with its "$" */
	SystemTableKind kind;
	const Listing *listing; /* NULL for those that read the table's own rows */
} SystemTable;

extern const SystemTable no_system_table;

typedef struct TableName
{
	const char *table;
	const char *branch; /* or NULL */
	const SystemTable *system_table;
} TableName;

/* Fails for a system table that we lack. */
extern TableName table_name_parse(const char *name);

/* Fails if the table cannot have this system table. */
extern void require_system_table(const SystemTable *system_table, const TableSchema *schema);

/* Its columns, in Java's order. */
extern FieldArray system_table_fields(const SystemTable *system_table, const TableSchema *schema);

/* Sets what makes its scan differ from the table's. */
extern void system_table_shape_scan(const SystemTable *system_table, ScanSpec *spec);

static inline bool
system_table_is_read_only(const SystemTable *system_table)
{
	return system_table->kind != SYSTEM_TABLE_NONE &&
		   system_table->kind != SYSTEM_TABLE_ROW_TRACKING;
}

#endif
