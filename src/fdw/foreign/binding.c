#include "fdw/foreign/binding.h"

#include "access/sysattr.h"
#include "catalog/pg_type.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"

#include "fdw/datum/types.h"
#include "fdw/foreign/options.h"
#include "fdw/foreign/server.h"
#include "table/catalog/head.h"
#include "table/manifest/lineage.h"
#include "table/schema/features.h"

bool
relation_is_paimon(Oid relation)
{
	return get_rel_relkind(relation) == RELKIND_FOREIGN_TABLE &&
		   server_is_paimon(GetForeignServer(GetForeignTable(relation)->serverid));
}

void
lock_paimon_relation(Oid relation, LOCKMODE mode)
{
	LockRelationOid(relation, mode);
	if (get_rel_name(relation) == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation with OID %u does not exist", relation));
	if (!relation_is_paimon(relation))
		ereport(
			ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
			errmsg("\"%s\" is not a foreign table of paimon_fdw", get_rel_name(relation)),
			errhint(
				"Pass a foreign table that IMPORT FOREIGN SCHEMA made from a Paimon warehouse."));
}

static const char *
name_option(List *options, const char *name, const char *fallback)
{
	const char *value = fdw_option(options, name);

	return value != NULL ? string_trim(value) : fallback;
}

static const char *
database_of(const ForeignTable *foreign)
{
	return name_option(foreign->options, "database",
					   get_namespace_name(get_rel_namespace(foreign->relid)));
}

const char *
paimon_name_of(const ForeignTable *foreign)
{
	const char *database = database_of(foreign);
	const char *table = name_option(foreign->options, "table", get_rel_name(foreign->relid));
	const char *branch = name_option(foreign->options, "branch", MAIN_BRANCH);

	if (database == NULL || table == NULL)
		return NULL;
	if (strcmp(branch, MAIN_BRANCH) == 0 || strstr(table, "$branch_") != NULL)
		return psprintf("%s.%s", database, table);
	return psprintf("%s.%s$branch_%s", database, table, branch);
}

static TableName
parse_table_option(const ForeignTable *foreign)
{
	return table_name_parse(name_option(foreign->options, "table", get_rel_name(foreign->relid)));
}

const SystemTable *
relation_system_table(Oid relation)
{
	return parse_table_option(GetForeignTable(relation)).system_table;
}

const char *
read_only_reason(Oid relation)
{
	const ForeignTable *table = GetForeignTable(relation);
	const char *reason = server_read_only_reason(GetForeignServer(table->serverid));

	if (reason != NULL)
		return reason;
	if (!fdw_option_boolean(table->options, "updatable", true))
		return "Its own option \"updatable\" is false.";
	if (fdw_travel_option(table->options) != NULL)
		return psprintf("It shows the past. Use a foreign table without the option \"%s\".",
						fdw_travel_option(table->options));
	if (system_table_is_read_only(relation_system_table(relation)))
		return "It is a system table.";
	return NULL;
}

void
require_updatable(Oid relation)
{
	const char *reason = read_only_reason(relation);

	if (reason != NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("foreign table \"%s\" is not updatable", get_rel_name(relation)),
				errhint("%s", reason));
}

static const char *
branch_of(const ForeignTable *foreign, const TableName *name)
{
	const char *branch = name_option(foreign->options, "branch", name->branch);

	if (name->branch != NULL && strcmp(branch, name->branch) != 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("foreign table \"%s\" names both branch \"%s\" and branch \"%s\"",
					   get_rel_name(foreign->relid), name->branch, branch));
	return branch;
}

Binding *
binding_open(Oid relation)
{
	return binding_open_as(relation, InvalidOid);
}

Binding *
binding_open_as(Oid relation, Oid user)
{
	const ForeignTable *foreign = GetForeignTable(relation);
	Binding *binding = palloc0(sizeof(Binding));
	const char *database = database_of(foreign);
	TableName name = parse_table_option(foreign);

	binding->relation = relation;
	binding->sought = (SoughtTable){foreign->serverid, OidIsValid(user) ? user : GetUserId(),
									database, name.table, branch_of(foreign, &name)};
	binding->table = statement_find_table(&binding->sought);
	binding->system_table = name.system_table;
	binding->travel = fdw_time_travel(foreign->options, binding->table->catalog.writer_zone);
	if (name.system_table->listing != NULL)
	{
		binding->listed_fields = listing_fields(name.system_table->listing);
		binding->options_only = true;
	}
	return binding;
}

/*
 * The latest schema's options are checked too: one that forbids reading must not be escaped by
 * travelling to before it was set.
 */
static const TableSchema *
read_past(const Binding *binding, Table *table, const TableSnapshot **snapshot)
{
	const TableSchema *latest;

	*snapshot = travel_snapshot(table, binding->travel);
	latest = table_schema(table, table_latest_schema_id(table));
	if (binding->options_only)
		require_listable(latest);
	else
		require_readable(latest);
	return travel_schema(table, binding->travel, *snapshot);
}

const TableSchema *
binding_read(const Binding *binding, Table *table, const TableSnapshot **snapshot)
{
	const TableSchema *schema = binding_travels(binding) ? read_past(binding, table, snapshot)
														 : table_read_head(table, snapshot);

	if (!binding->options_only)
		require_readable(schema);
	return schema;
}

/*
 * A system table that lists metadata does not read the second branch. Without time travel we look
 * it up anyway, because other bindings may share this reference to the snapshot.
 */
const SecondBranch *
binding_second_branch(const Binding *binding, Table *table, const TableSnapshot *snapshot,
					  const TableSchema *schema)
{
	if (binding->system_table->listing != NULL && binding_travels(binding))
		return NULL;
	return second_branch_find(table, binding->travel, snapshot, schema);
}

static FieldArray
readable_fields(const Binding *binding, const TableSchema *schema)
{
	FieldArray fields;

	if (binding->system_table->listing != NULL)
		return binding->listed_fields;
	fields = system_table_fields(binding->system_table, schema);
	if (schema->row_tracking)
	{
		fields_include(&fields, &row_id_field);
		fields_include(&fields, &sequence_number_field);
	}
	return fields;
}

ColumnOptions
column_options(Relation relation, AttrNumber column)
{
	List *options = GetForeignColumnOptions(RelationGetRelid(relation), column);
	ColumnOptions result = {fdw_option_integer(options, "field_id", NO_ID),
							fdw_option(options, "field_name"), fdw_option(options, "column_name")};

	result.sought_name =
		result.field_id != NO_ID && result.field_name != NULL ? result.field_name
		: result.column_name != NULL
			? result.column_name
			: pstrdup(NameStr(TupleDescAttr(RelationGetDescr(relation), column - 1)->attname));
	return result;
}

static const Field *
field_if_named(Table *table, int64 schema_id, int id, const char *name)
{
	const Field *field = schema_field_by_id(table_schema(table, schema_id), id);

	CHECK_FOR_INTERRUPTS();
	return field != NULL && strcmp(field->name, name) == 0 ? field : NULL;
}

/*
 * The nearest schema in which the id has the name, or NO_ID. A foreign table that travels may have
 * been imported from a later schema than it reads, so those are searched too.
 */
static int64
find_bound_schema(const Binding *binding, const TableSchema *schema, int id, const char *name)
{
	int64 last;

	for (int64 earlier = schema->id - 1; earlier >= 0; earlier--)
		if (field_if_named(binding->table, earlier, id, name) != NULL)
			return earlier;
	last = binding_travels(binding) ? table_latest_schema_id(binding->table) : schema->id;
	for (int64 later = schema->id + 1; later <= last; later++)
		if (field_if_named(binding->table, later, id, name) != NULL)
			return later;
	return NO_ID;
}

static bool
is_newer_than_import(const Binding *binding)
{
	List *options = GetForeignTable(binding->relation)->options;
	const TableSchema *first = table_schema(binding->table, 0);

	return fdw_option(options, "imported_before") != NULL &&
		   member_integer_or(first->document, "timeMillis", 0, first->origin) >
			   fdw_option_instant(options, "imported_before", binding->table->catalog.writer_zone);
}

/*
 * For a column that has "field_id" but no "field_name", and whose own name that field never had. We
 * assume that the user renamed the column, unless there is a sign that the table was replaced and
 * the id now belongs to another field.
 */
static bool
id_is_trusted(const Binding *binding, const TableSchema *schema, const Field *field,
			  const char *name)
{
	const Field *first = NULL;
	int64 id = -1;

	if (schema_field_by_name(schema, name) != NULL || is_newer_than_import(binding))
		return false;
	while (first == NULL && ++id < schema->id)
		first = schema_field_by_id(table_schema(binding->table, id), field->id);
	if (first != NULL)
		first = lineage_follow(binding->table, id, first, schema->id);
	return id == schema->id || (first != NULL && first->id == field->id);
}

const Field *
find_field(const Binding *binding, const TableSchema *schema, Relation relation, AttrNumber column)
{
	ColumnOptions options = column_options(relation, column);
	const char *name = options.sought_name;
	FieldArray fields = readable_fields(binding, schema);
	int id =
		options.field_id >= 0 && options.field_id <= PG_INT32_MAX ? (int) options.field_id : -1;
	int place = fields_find(fields, id);
	const Field *field = place >= 0 ? fields.items[place] : NULL;
	int64 bound;

	if (options.field_id == NO_ID)
		return fields_match_name(fields, name);
	if (binding->system_table->listing != NULL ||
		(field != NULL && (field->position < 0 || strcmp(field->name, name) == 0)))
		return field;

	bound = find_bound_schema(binding, schema, id, name);
	if (bound != NO_ID)
		return lineage_follow(binding->table, bound,
							  field_if_named(binding->table, bound, id, name), schema->id);

	/* No schema has this id under its "field_name", so the table was dropped and made again. */
	if (field == NULL || options.field_name != NULL)
		return NULL;
	return id_is_trusted(binding, schema, field, name) ? field : NULL;
}

void
fail_unmatched_column(const Binding *binding, const TableSchema *schema, Relation relation,
					  AttrNumber column)
{
	Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(relation), column - 1);
	ColumnOptions options = column_options(relation, column);
	FieldArray fields = readable_fields(binding, schema);

	ereport(
		ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
		errmsg("column \"%s\" of foreign table \"%s\" matches no column of Paimon table \"%s\"",
			   NameStr(attribute->attname), RelationGetRelationName(relation),
			   psprintf("%s%s", binding->table->name, binding->system_table->suffix)),
		options.field_id == NO_ID ? errdetail("Its columns are: %s.", fields_describe(fields))
								  : errdetail("The column with field_id " INT64_FORMAT
											  " has been dropped, or the table has been replaced.",
											  options.field_id),
		attribute->attinhcount > 0 && fields_match_name(fields, options.sought_name) == NULL
			? errhint(
				  "Drop the column from the parent table, or add it to the Paimon table and then call paimon.refresh_schema().")
		: options.field_id == NO_ID
			? errhint(
				  "Call paimon.refresh_schema(), or change the column's option \"column_name\".")
			: errhint(
				  "Call paimon.refresh_schema(), or set the column's options \"field_id\" and \"field_name\"."));
}

const Field *
bind_field(const Binding *binding, const TableSchema *schema, Relation relation, AttrNumber column)
{
	const Field *field = find_field(binding, schema, relation, column);

	if (field == NULL)
		fail_unmatched_column(binding, schema, relation, column);
	return field;
}

TypedField
bind_column(const Binding *binding, const TableSchema *schema, Relation relation, AttrNumber column)
{
	Form_pg_attribute attribute;
	const Field *field;
	const DataType *unknown;
	SqlType declared;

	if (column == SelfItemPointerAttributeNumber && binding->system_table->listing != NULL)
		fail_unsupported("read", binding->table->name, "the ctid of a row of \"%s\"",
						 binding->system_table->suffix);
	if (column == SelfItemPointerAttributeNumber)
		return (TypedField){&row_address_field, TIDOID, binding->table->name};
	attribute = TupleDescAttr(RelationGetDescr(relation), column - 1);
	field = bind_field(binding, schema, relation, column);
	unknown = type_find(&field->type, TYPE_UNKNOWN);
	if (unknown != NULL)
		fail_unsupported("read", binding->table->name, "the type %s of column \"%s\"",
						 unknown->name, field->name);

	declared.modifier = attribute->atttypmod;
	declared.oid = getBaseTypeAndTypmod(attribute->atttypid, &declared.modifier);
	if (!sql_type_holds(declared, &field->type))
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg(
				"column \"%s\" of foreign table \"%s\" has type %s, which cannot hold Paimon's %s",
				NameStr(attribute->attname), RelationGetRelationName(relation),
				sql_type_name(declared), field->type.name),
			errhint("Change its type to %s.", sql_type_name(sql_type_of(&field->type))));
	return (TypedField){field, declared.oid, binding->table->name};
}
