/* Makes new schemas, checked as Java's SchemaManager and SchemaValidation do. It writes nothing. */
#ifndef PAIMON_TABLE_SCHEMA_BUILDER_H
#define PAIMON_TABLE_SCHEMA_BUILDER_H

#include "table/catalog/table.h"
#include "table/schema/option_checks.h"

typedef struct ColumnDefinition
{
	const char *name;
	const char *type; /* as a schema file spells it, without NOT NULL */
	bool is_array;	  /* of that type */
	bool not_null;
} ColumnDefinition;

typedef struct TableDefinition
{
	ArrayOf(ColumnDefinition) columns;
	StringArray primary_key;
	StringArray partition_key;
	OptionChangeArray options;
} TableDefinition;

extern const TableSchema *schema_create(const Table *table, const TableDefinition *definition);

/* The next schema; or the given one, if nothing changes. */
extern const TableSchema *schema_with_options(const Table *table, const TableSchema *before,
											  OptionChangeArray changes, bool has_snapshots);

/* The next schema, with an option on that goes with any other. The others are not judged. */
extern const TableSchema *schema_with_flag(const Table *table, const TableSchema *before,
										   TableOptionId id);

/* For committing options that were checked without snapshots. Fails with 40001. */
extern void require_still_empty(const Table *table);

#endif
