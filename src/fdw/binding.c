#include "fdw/binding.h"

#include "access/sysattr.h"
#include "catalog/pg_type.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"

#include "fdw/options.h"
#include "fdw/server.h"
#include "fdw/types.h"
#include "table/features.h"
#include "table/head.h"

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

static VariantName
parse_table_option(const ForeignTable *foreign)
{
	return variant_name_parse(name_option(foreign->options, "table", get_rel_name(foreign->relid)));
}

const TableVariant *
relation_variant(Oid relation)
{
	return parse_table_option(GetForeignTable(relation)).variant;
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
	if (variant_is_read_only(relation_variant(relation)))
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
branch_of(const ForeignTable *foreign, const VariantName *name)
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
	Catalog catalog = server_catalog(GetForeignServer(foreign->serverid), user);
	Binding *binding = palloc0(sizeof(Binding));
	const char *database =
		name_option(foreign->options, "database", get_namespace_name(get_rel_namespace(relation)));
	VariantName name = parse_table_option(foreign);

	binding->relation = relation;
	binding->table = table_find(&catalog, database, name.table, branch_of(foreign, &name));
	binding->variant = name.variant;
	binding->travel = fdw_time_travel(foreign->options, catalog.writer_zone);
	if (name.variant->listing != NULL)
	{
		binding->listed_fields = listing_fields(name.variant->listing);
		binding->options_only = true;
	}
	return binding;
}

/* Today's options guard the past too. */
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

/* A pin that does not travel is shared, so it must suit every binding. */
const SecondBranch *
binding_second_branch(const Binding *binding, Table *table, const TableSnapshot *snapshot,
					  const TableSchema *schema)
{
	if (binding->variant->listing != NULL && binding_travels(binding))
		return NULL;
	return second_branch_find(table, binding->travel, snapshot, schema);
}

static FieldArray
readable_fields(const Binding *binding, const TableSchema *schema)
{
	FieldArray fields;

	if (binding->variant->listing != NULL)
		return binding->listed_fields;
	fields = variant_fields(binding->variant, schema);
	if (schema->row_tracking)
	{
		fields_include(&fields, &row_id_field);
		fields_include(&fields, &sequence_number_field);
	}
	return fields;
}

static const Field *
field_by_name(FieldArray fields, const char *name)
{
	StringArray names = {0};
	const char *match;

	array_each(field, fields)
	{
		if (strcmp(field->name, name) == 0)
			return field;
		array_push(names, field->name);
	}
	match = match_name(names, name);
	return match != NULL ? fields.items[string_array_find(names, match)] : NULL;
}

/* If the table was dropped and made again, an id can now belong to a stranger. */
static bool
id_has_moved(const Binding *binding, const TableSchema *schema, const Field *field,
			 const char *name)
{
	const Field *namesake = schema_field_by_name(schema, name);

	if (namesake == NULL || namesake == field || binding->variant->listing != NULL)
		return false;
	for (int64 id = schema->id - 1; id >= 0; id--)
	{
		const Field *earlier = schema_field_by_id(table_schema(binding->table, id), field->id);

		if (earlier != NULL && strcmp(earlier->name, name) == 0)
			return false;
	}
	return true;
}

const Field *
find_field(const Binding *binding, const TableSchema *schema, Relation relation, AttrNumber column)
{
	const char *own_name = NameStr(TupleDescAttr(RelationGetDescr(relation), column - 1)->attname);
	List *options = GetForeignColumnOptions(binding->relation, column);
	const char *name =
		fdw_option(options, "column_name") != NULL ? fdw_option(options, "column_name") : own_name;
	int64 id = fdw_option_integer(options, "field_id", NO_ID);
	FieldArray fields = readable_fields(binding, schema);
	int place = id >= 0 && id <= PG_INT32_MAX ? fields_find(fields, (int) id) : -1;
	const Field *field = id == NO_ID  ? field_by_name(fields, name)
						 : place >= 0 ? fields.items[place]
									  : NULL;

	if (field != NULL && strcmp(field->name, name) != 0 &&
		id_has_moved(binding, schema, field, name))
		return NULL;
	return field;
}

const Field *
bind_field(const Binding *binding, const TableSchema *schema, Relation relation, AttrNumber column)
{
	const Field *field = find_field(binding, schema, relation, column);
	int64 id;

	if (field != NULL)
		return field;
	id = fdw_option_integer(GetForeignColumnOptions(binding->relation, column), "field_id", NO_ID);
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("column \"%s\" of foreign table \"%s\" matches no column of Paimon table \"%s\"",
				   NameStr(TupleDescAttr(RelationGetDescr(relation), column - 1)->attname),
				   RelationGetRelationName(relation),
				   psprintf("%s%s", binding->table->name, binding->variant->suffix)),
			id == NO_ID ? errdetail("Its columns are: %s.",
									fields_describe(readable_fields(binding, schema)))
						: errdetail("The column with field_id " INT64_FORMAT
									" has been dropped, or the table has been replaced.",
									id),
			errhint("Call paimon.refresh_schema(), or change the column's option \"%s\".",
					id == NO_ID ? "column_name" : "field_id"));
}

TypedField
bind_column(const Binding *binding, const TableSchema *schema, Relation relation, AttrNumber column)
{
	Form_pg_attribute attribute;
	const Field *field;
	const DataType *unknown;
	SqlType declared;

	if (column == SelfItemPointerAttributeNumber && binding->variant->listing != NULL)
		fail_unsupported("read", binding->table->name, "the ctid of a row of \"%s\"",
						 binding->variant->suffix);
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
