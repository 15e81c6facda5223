/* paimon.refresh_schema(): alters a foreign table in place, so that views and grants stay. */
#include "fdw/functions/call.h"

#include "access/table.h"
#include "catalog/partition.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "fdw/datum/types.h"
#include "fdw/foreign/import.h"
#include "table/manifest/lineage.h"

/* The ALTER statements run in this order, so that each finds the names that it needs free. */
typedef enum Phase
{
	PHASE_ALTER, /* and drop */
	PHASE_VACATE,
	PHASE_RENAME,
	PHASE_ADD,
	PHASE_COUNT
} Phase;

typedef struct Refresh
{
	FunctionCallInfo fcinfo;
	Relation relation;
	const Binding *binding;
	const TableSchema *schema;
	FieldArray fields;
	FieldArray claimed; /* by the columns that are there */
	StringArray actions[PHASE_COUNT];
} Refresh;

typedef struct Column
{
	Form_pg_attribute attribute;
	const char *name;
	ColumnOptions options;
	const Field *field; /* NULL if it is gone */
	bool is_bound;		/* its options lead to the field as they are */
	bool is_replaced;	/* the field has only the name of the one that it had */
} Column;

SQL_FUNCTION(paimon_refresh_schema);

static const char *
definition(const char *name, SqlType type, bool not_null)
{
	return psprintf("%s %s%s", quote_identifier(name), sql_type_name(type),
					not_null ? " NOT NULL" : "");
}

static SqlType
declared_type(const Column *column)
{
	return (SqlType){column->attribute->atttypid, column->attribute->atttypmod};
}

static const char *
old_definition(const Column *column)
{
	return definition(column->name, declared_type(column), column->attribute->attnotnull);
}

static void
report(const Refresh *refresh, const char *name, const char *change, const char *before,
	   const char *after)
{
	const ReturnSetInfo *result = (ReturnSetInfo *) refresh->fcinfo->resultinfo;
	const char *texts[] = {name, change, before, after};
	Datum values[lengthof(texts)];
	bool nulls[lengthof(texts)];

	for (size_t i = 0; i < lengthof(texts); i++)
	{
		nulls[i] = texts[i] == NULL;
		values[i] = nulls[i] ? 0 : CStringGetTextDatum(texts[i]);
	}
	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

/* Today's fields that an earlier schema knew by this name, the most recent first. */
static FieldArray
former_bearers(const Refresh *refresh, const char *name)
{
	FieldArray bearers = {0};

	if (refresh->binding->system_table->listing != NULL)
		return bearers;
	for (int64 id = refresh->schema->id - 1; id >= 0; id--)
	{
		Table *table = refresh->binding->table;
		const Field *earlier = schema_field_by_name(table_schema(table, id), name);
		const Field *later = schema_field_by_name(table_schema(table, id + 1), name);
		const Field *field = earlier != NULL && (later == NULL || later->id != earlier->id)
								 ? lineage_follow(table, id, earlier, refresh->schema->id)
								 : NULL;

		if (field != NULL)
			fields_include(&bearers, field);
	}
	return bearers;
}

static Column *
inspect_column(Refresh *refresh, AttrNumber number)
{
	Column *column = palloc0(sizeof(Column));

	column->attribute = TupleDescAttr(RelationGetDescr(refresh->relation), number - 1);
	column->name = pstrdup(NameStr(column->attribute->attname));
	column->options = column_options(refresh->relation, number);
	column->field = find_field(refresh->binding, refresh->schema, refresh->relation, number);
	column->is_bound = column->field != NULL;
	if (column->field == NULL && column->options.field_id == NO_ID)
	{
		FieldArray bearers = former_bearers(refresh, column->options.sought_name);

		column->field = bearers.count > 0 ? bearers.items[0] : NULL;
	}
	if (column->field != NULL)
		fields_include(&refresh->claimed, column->field);
	return column;
}

/* A column that was dropped and added again keeps its place in views. */
static void
claim_namesake(Refresh *refresh, Column *column, const char *name)
{
	const Field *field = column->field == NULL ? fields_match_name(refresh->fields, name) : NULL;

	if (field == NULL || fields_find(refresh->claimed, field->id) >= 0)
		return;
	column->field = field;
	column->is_replaced = true;
	array_push(refresh->claimed, field);
}

/*
 * If Paimon never had the column's name for this field, the owner chose it, and it stays. So does a
 * name that is inherited from a parent.
 */
static bool
has_outdated_name(const Refresh *refresh, const Column *column)
{
	return column->options.column_name == NULL && column->attribute->attinhcount == 0 &&
		   strcmp(column->name, column->field->name) != 0 &&
		   fields_find(former_bearers(refresh, column->name), column->field->id) >= 0;
}

static void
plan_alteration(Refresh *refresh, const Column *column, const char *alteration)
{
	array_push(refresh->actions[PHASE_ALTER],
			   psprintf("ALTER COLUMN %s %s", quote_identifier(column->name), alteration));
}

/* Two columns may have swapped names. */
static void
plan_rename(Refresh *refresh, const Column *column, const char *name)
{
	const char *interim = quote_identifier(random_uuid());

	array_push(refresh->actions[PHASE_VACATE],
			   psprintf("RENAME COLUMN %s TO %s", quote_identifier(column->name), interim));
	array_push(refresh->actions[PHASE_RENAME],
			   psprintf("RENAME COLUMN %s TO %s", interim, quote_identifier(name)));
}

static void
plan_binding(Refresh *refresh, const Column *column)
{
	const ColumnOptions *options = &column->options;
	const Field *field = column->field;

	if (options->field_id == NO_ID
			? column->is_bound
			: options->field_id == field->id && options->field_name != NULL &&
				  strcmp(options->field_name, field->name) == 0)
		return;
	plan_alteration(refresh, column,
					psprintf("OPTIONS (%s field_id '%d', %s field_name %s)",
							 options->field_id == NO_ID ? "ADD" : "SET", field->id,
							 options->field_name == NULL ? "ADD" : "SET",
							 quote_literal_cstr(field->name)));
}

/* A partition cannot drop its parent's NOT NULL. */
static bool
parent_forbids_nulls(const Refresh *refresh, const Column *column)
{
	Relation parent;
	bool not_null;

	if (!refresh->relation->rd_rel->relispartition)
		return false;
	parent = table_open(get_partition_parent(refresh->binding->relation, true), AccessShareLock);
	not_null = TupleDescAttr(RelationGetDescr(parent),
							 get_attnum(RelationGetRelid(parent), column->name) - 1)
				   ->attnotnull;
	table_close(parent, AccessShareLock);
	return not_null;
}

static void
plan_update(Refresh *refresh, const Column *column)
{
	const Field *field = column->field;
	const char *name = column->name;
	SqlType type = declared_type(column);
	SqlType base = type;
	bool not_null = imported_not_null(field) || parent_forbids_nulls(refresh, column);
	const char *change = NULL;

	base.oid = getBaseTypeAndTypmod(type.oid, &base.modifier);
	if (not_null != column->attribute->attnotnull)
	{
		plan_alteration(refresh, column, not_null ? "SET NOT NULL" : "DROP NOT NULL");
		change = "nullability";
	}
	plan_binding(refresh, column);
	if (!column->is_bound)
		change = "renamed";
	else if (column->options.field_id != NO_ID && column->options.field_id != field->id)
		change = "replaced";
	if (has_outdated_name(refresh, column))
	{
		plan_rename(refresh, column, name = imported_name(field, refresh->schema));
		change = "renamed";
	}

	/* A type that still holds the values stays, since views may depend on it. */
	if (!sql_type_holds(base, &field->type))
	{
		if (column->attribute->attinhcount > 0)
			ereport(
				ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("inherited column \"%s\" of foreign table \"%s\" cannot hold Paimon's %s",
					   column->name, RelationGetRelationName(refresh->relation), field->type.name),
				errhint("Change its type to %s in the parent table.",
						sql_type_name(sql_type_of(&field->type))));
		type = sql_type_of(&field->type);
		plan_alteration(refresh, column, psprintf("TYPE %s", sql_type_name(type)));
		change = "retyped";
	}
	if (change != NULL)
		report(refresh, name, column->is_replaced ? "replaced" : change, old_definition(column),
			   definition(name, type, not_null));
}

static void
plan_drop(Refresh *refresh, const Column *column)
{
	if (column->attribute->attinhcount > 0)
		fail_unmatched_column(refresh->binding, refresh->schema, refresh->relation,
							  column->attribute->attnum);
	array_push(refresh->actions[PHASE_ALTER],
			   psprintf("DROP COLUMN %s", quote_identifier(column->name)));
	report(refresh, column->name, "dropped", old_definition(column), NULL);
}

static void
plan_addition(Refresh *refresh, const Field *field)
{
	const char *name = imported_name(field, refresh->schema);

	if (refresh->relation->rd_rel->relispartition)
	{
		ereport(NOTICE,
				errmsg("skipping column \"%s\": a partition has only its parent's columns", name),
				errhint("Add it to the parent table, as %s.",
						sql_type_name(sql_type_of(&field->type))));
		return;
	}
	array_push(refresh->actions[PHASE_ADD],
			   psprintf("ADD COLUMN %s", column_definition(field, refresh->schema)));
	report(refresh, name, "added", NULL,
		   definition(name, sql_type_of(&field->type), imported_not_null(field)));
}

static void
plan_refresh(Refresh *refresh)
{
	TupleDesc descriptor = RelationGetDescr(refresh->relation);
	ArrayOf(Column *) columns = {0};

	for (int number = 1; number <= descriptor->natts; number++)
		if (column_is_stored(refresh->relation, number))
			array_push(columns, inspect_column(refresh, (AttrNumber) number));
	array_each(column, columns)
		claim_namesake(refresh, column, column->options.sought_name);
	array_each(column, columns)
	{
		if (column->options.column_name == NULL)
			claim_namesake(refresh, column, column->name);
		if (column->field == NULL)
			plan_drop(refresh, column);
		else
			plan_update(refresh, column);
	}
	array_each(field, refresh->fields)
		if (fields_find(refresh->claimed, field->id) < 0)
			plan_addition(refresh, field);
}

static void
carry_out(const Refresh *refresh, Oid relation)
{
	const char *name = quote_qualified_identifier(get_namespace_name(get_rel_namespace(relation)),
												  get_rel_name(relation));

	SPI_connect();
	for (int phase = 0; phase < PHASE_COUNT; phase++)
		array_each(action, refresh->actions[phase])
			if (SPI_execute(psprintf("ALTER FOREIGN TABLE %s %s", name, action), false, 0) !=
				SPI_OK_UTILITY)
				elog(ERROR, "could not alter foreign table %s", name);
	SPI_finish();
}

Datum
paimon_refresh_schema(PG_FUNCTION_ARGS)
{
	Oid relation = DatumGetObjectId(required_argument(fcinfo, 0, "relation"));
	bool dry_run = DatumGetBool(required_argument(fcinfo, 1, "dry_run"));
	Refresh refresh = {fcinfo};

	if (!dry_run)
		PreventCommandIfReadOnly("paimon.refresh_schema()");

	/* Only the owner may make others wait for the strong lock. */
	lock_paimon_relation(relation, AccessShareLock);
	require_access(relation, ACCESS_MAINTAIN);
	InitMaterializedSRF(fcinfo, 0);

	refresh.relation = table_open(relation, dry_run ? NoLock : ShareUpdateExclusiveLock);
	refresh.binding = binding_open(relation);
	refresh.schema =
		binding_read(refresh.binding, refresh.binding->table, &(const TableSnapshot *){NULL});
	require_system_table(refresh.binding->system_table, refresh.schema);
	refresh.fields = system_table_fields(refresh.binding->system_table, refresh.schema);
	plan_refresh(&refresh);
	table_close(refresh.relation, NoLock);
	if (!dry_run)
		carry_out(&refresh, relation);
	return (Datum) 0;
}
