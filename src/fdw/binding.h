/* Ties a foreign table, and its columns, to a Paimon table. */
#ifndef PAIMON_FDW_BINDING_H
#define PAIMON_FDW_BINDING_H

#include "fdw/datum.h"
#include "table/snapshot.h"

#include "utils/rel.h"

typedef struct Binding
{
	Oid relation;
	Table *table;
	bool row_tracking; /* it names t$row_tracking */
	int64 snapshot_id; /* NO_ID unless it travels in time by id */
	const char *tag;   /* or NULL */
	bool options_only; /* no row is read, so no option is refused */
} Binding;

extern bool relation_is_paimon(Oid relation);

/* Locks a function's first argument, and fails unless it is one of our foreign tables. */
extern void lock_paimon_relation(Oid relation, LOCKMODE mode);

/* Why its options forbid changes, as a hint; NULL if they allow them. */
extern const char *read_only_reason(Oid relation);
extern void require_updatable(Oid relation);

extern Binding *binding_open(Oid relation);

/* Takes "$row_tracking" off a table's name. Fails for the other system tables. */
extern const char *split_system_table(const char *name, bool *row_tracking);
extern void require_row_tracking(const TableSchema *schema);

static inline bool
binding_travels(const Binding *binding)
{
	return binding->snapshot_id != NO_ID || binding->tag != NULL;
}

/* The snapshot that it shows now, or NULL; and the schema to read that with. */
extern const TableSnapshot *binding_snapshot(const Binding *binding, const Table *table);
extern const TableSchema *binding_schema(const Binding *binding, Table *table,
										 const TableSnapshot *snapshot);

/* Fails unless the column matches a field. */
extern const Field *bind_field(const Binding *binding, const TableSchema *schema, Relation relation,
							   AttrNumber column);

/* Fails unless the column matches a field, and has a type that holds it. ctid is the row address.
 */
extern TypedField bind_column(const Binding *binding, const TableSchema *schema, Relation relation,
							  AttrNumber column);

#endif
