/*
 * Ties a foreign table, and its columns, to a Paimon table.
 *
 * A column without the option "field_id" matches a field by name. An imported one has the field's
 * id and the name that it had then, so it survives a rename in Paimon. The name guards against a
 * table that was dropped and made again, whose ids belong to other columns.
 */
#ifndef PAIMON_FDW_FOREIGN_BINDING_H
#define PAIMON_FDW_FOREIGN_BINDING_H

#include "fdw/common/compat.h"
#include "fdw/datum/datum.h"
#include "fdw/foreign/statement_tables.h"
#include "system/system_table.h"
#include "table/second_branch.h"

#include "foreign/foreign.h"
#include "utils/rel.h"

typedef struct Binding
{
	Oid relation;
	SoughtTable sought;
	Table *table;
	const SystemTable *system_table;
	FieldArray listed_fields; /* of a system table that lists metadata */
	TimeTravel travel;
	bool options_only; /* no row is read, so options that we cannot read under are no obstacle */
} Binding;

extern bool relation_is_paimon(Oid relation);

/* Locks a function's first argument, and fails unless it is one of our foreign tables. */
extern void lock_paimon_relation(Oid relation, LOCKMODE mode);

/* Why its options forbid changes, as a hint; NULL if they allow them. */
extern const char *read_only_reason(Oid relation);
extern void require_updatable(Oid relation);

extern Binding *binding_open(Oid relation);

/* With the user mapping of a view's owner. InvalidOid stands for the current user. */
extern Binding *binding_open_as(Oid relation, Oid user);

/* The system table that its option "table" names, if any. It reads no file. */
extern const SystemTable *relation_system_table(Oid relation);

/*
 * Paimon's name of what it shows: database.table, with any branch or system table. It reads no
 * file. NULL if the foreign table has just been dropped.
 */
extern const char *paimon_name_of(const ForeignTable *foreign);

static inline bool
binding_travels(const Binding *binding)
{
	return binding->travel.kind != TRAVEL_NONE;
}

/* Finds the snapshot that it shows now, or NULL, and returns the schema to read that with. */
extern const TableSchema *binding_read(const Binding *binding, Table *table,
									   const TableSnapshot **snapshot);

/* See table/second_branch.h. NULL if there is none, or if the binding does not read it. */
extern const SecondBranch *binding_second_branch(const Binding *binding, Table *table,
												 const TableSnapshot *snapshot,
												 const TableSchema *schema);

/* A dropped or a virtual column stands for no field. */
static inline bool
column_is_stored(Relation relation, int column)
{
	const FormData_pg_attribute *attribute = TupleDescAttr(RelationGetDescr(relation), column - 1);

	return !attribute->attisdropped && attribute->attgenerated != ATTRIBUTE_GENERATED_VIRTUAL;
}

/* NO_ID and NULL stand for those that are absent. */
typedef struct ColumnOptions
{
	int64 field_id;
	const char *field_name; /* Paimon's name for that id when the column was bound to it */
	const char *column_name;
	const char *sought_name; /* the first of those names that applies, or else the column's own */
} ColumnOptions;

extern ColumnOptions column_options(Relation relation, AttrNumber column);

/* NULL unless the column matches a field. One with an id follows it by table/manifest/lineage.h. */
extern const Field *find_field(const Binding *binding, const TableSchema *schema, Relation relation,
							   AttrNumber column);

extern void fail_unmatched_column(const Binding *binding, const TableSchema *schema,
								  Relation relation, AttrNumber column) pg_attribute_noreturn();

/* As find_field(), but fails. */
extern const Field *bind_field(const Binding *binding, const TableSchema *schema, Relation relation,
							   AttrNumber column);

/*
 * Fails unless the column matches a field, and has a type that holds it. ctid is the row address.
 */
extern TypedField bind_column(const Binding *binding, const TableSchema *schema, Relation relation,
							  AttrNumber column);

#endif
