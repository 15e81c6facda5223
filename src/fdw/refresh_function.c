/* paimon.refresh_schema(): alters a foreign table in place, so that views and grants stay. */
#include "fdw/call.h"

#include "access/table.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "fdw/import.h"
#include "fdw/options.h"
#include "fdw/types.h"

/* In this order, each statement finds the names that it needs. */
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
	const char *paimon_name; /* its option column_name, or NULL */
	int64 field_id;			 /* its option, or NO_ID */
	const Field *field;		 /* NULL if it is gone */
	bool is_bound;			 /* its options lead to the field as they are */
	bool is_replaced;		 /* the field has only the name of the one that it had */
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

	if (refresh->binding->variant->listing != NULL)
		return bearers;
	for (int64 id = refresh->schema->id - 1; id >= 0; id--)
	{
		const Field *earlier =
			schema_field_by_name(table_schema(refresh->binding->table, id), name);
		const Field *field =
			earlier != NULL ? schema_field_by_id(refresh->schema, earlier->id) : NULL;

		if (field != NULL)
			fields_include(&bearers, field);
	}
	return bearers;
}

static const char *
sought_name(const Column *column)
{
	return column->paimon_name != NULL ? column->paimon_name : column->name;
}

static Column *
inspect_column(Refresh *refresh, AttrNumber number)
{
	List *options = GetForeignColumnOptions(refresh->binding->relation, number);
	Column *column = palloc0(sizeof(Column));

	column->attribute = TupleDescAttr(RelationGetDescr(refresh->relation), number - 1);
	column->name = pstrdup(NameStr(column->attribute->attname));
	column->paimon_name = fdw_option(options, "column_name");
	column->field_id = fdw_option_integer(options, "field_id", NO_ID);
	column->field = find_field(refresh->binding, refresh->schema, refresh->relation, number);
	column->is_bound = column->field != NULL;
	if (column->field == NULL && column->field_id == NO_ID)
	{
		FieldArray bearers = former_bearers(refresh, sought_name(column));

		column->field = bearers.count > 0 ? bearers.items[0] : NULL;
	}
	if (column->field != NULL)
		fields_include(&refresh->claimed, column->field);
	return column;
}

/* A column that was dropped and added again keeps its place in views. */
static void
claim_namesake(Refresh *refresh, Column *column)
{
	array_each(field, refresh->fields)
	{
		if (fields_find(refresh->claimed, field->id) >= 0 ||
			strcmp(field->name, sought_name(column)) != 0)
			continue;
		column->field = field;
		column->is_replaced = true;
		array_push(refresh->claimed, field);
	}
}

/* A name that Paimon never had for the field was the owner's choice, and stays. */
static bool
has_outdated_name(const Refresh *refresh, const Column *column)
{
	return column->paimon_name == NULL && strcmp(column->name, column->field->name) != 0 &&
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
plan_update(Refresh *refresh, const Column *column)
{
	const Field *field = column->field;
	const char *name = column->name;
	SqlType type = declared_type(column);
	SqlType base = type;
	bool not_null = imported_not_null(field);
	const char *change = NULL;

	base.oid = getBaseTypeAndTypmod(type.oid, &base.modifier);
	if (not_null != column->attribute->attnotnull)
	{
		plan_alteration(refresh, column, not_null ? "SET NOT NULL" : "DROP NOT NULL");
		change = "nullability";
	}
	if (!column->is_bound)
	{
		plan_alteration(refresh, column,
						psprintf("OPTIONS (%s field_id '%d')",
								 column->field_id == NO_ID ? "ADD" : "SET", field->id));
		change = "renamed";
	}
	if (has_outdated_name(refresh, column))
	{
		plan_rename(refresh, column, name = imported_name(field, refresh->schema));
		change = "renamed";
	}

	/* A type that still holds the values stays, since views may depend on it. */
	if (!sql_type_holds(base, &field->type))
	{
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
	array_push(refresh->actions[PHASE_ALTER],
			   psprintf("DROP COLUMN %s", quote_identifier(column->name)));
	report(refresh, column->name, "dropped", old_definition(column), NULL);
}

static void
plan_addition(Refresh *refresh, const Field *field)
{
	const char *name = imported_name(field, refresh->schema);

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
	{
		if (column->field == NULL)
			claim_namesake(refresh, column);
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
	require_variant(refresh.binding->variant, refresh.schema);
	refresh.fields = variant_fields(refresh.binding->variant, refresh.schema);
	plan_refresh(&refresh);
	table_close(refresh.relation, NoLock);
	if (!dry_run)
		carry_out(&refresh, relation);
	return (Datum) 0;
}
