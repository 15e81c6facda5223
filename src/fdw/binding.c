#include "fdw/binding.h"

#include "access/sysattr.h"
#include "catalog/pg_type.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"

#include "fdw/options.h"
#include "fdw/types.h"
#include "table/features.h"
#include "table/tag.h"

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

const char *
read_only_reason(Oid relation)
{
	const ForeignTable *table = GetForeignTable(relation);
	const ForeignServer *server = GetForeignServer(table->serverid);

	if (!fdw_option_boolean(server->options, "updatable", false))
		return psprintf("Set the option \"updatable\" of server \"%s\" to true.",
						server->servername);
	if (!fdw_option_boolean(table->options, "updatable", true))
		return "Its own option \"updatable\" is false.";
	if (fdw_option(table->options, "snapshot_id") != NULL ||
		fdw_option(table->options, "tag") != NULL)
		return "It shows the past. Use a foreign table without the options \"snapshot_id\" and \"tag\".";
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

const char *
split_system_table(const char *name, bool *row_tracking)
{
	const char *dollar = strchr(name, '$');

	*row_tracking = dollar != NULL;
	if (dollar == NULL)
		return name;
	if (pg_strcasecmp(dollar, "$row_tracking") != 0)
		fail_unsupported("read", name, "the system table \"%s\"", dollar);
	return pnstrdup(name, dollar - name);
}

static const char *
name_option(List *options, const char *name, const char *fallback)
{
	const char *value = fdw_option(options, name);

	return value != NULL ? string_trim(value) : fallback;
}

Binding *
binding_open(Oid relation)
{
	const ForeignTable *foreign = GetForeignTable(relation);
	Catalog catalog = server_catalog(GetForeignServer(foreign->serverid));
	Binding *binding = palloc0(sizeof(Binding));
	const char *database =
		name_option(foreign->options, "database", get_namespace_name(get_rel_namespace(relation)));
	const char *name = split_system_table(
		name_option(foreign->options, "table", get_rel_name(relation)), &binding->row_tracking);

	binding->relation = relation;
	binding->table =
		table_find(&catalog, database, name, name_option(foreign->options, "branch", NULL));
	binding->snapshot_id = fdw_option_integer(foreign->options, "snapshot_id", NO_ID);
	binding->tag = name_option(foreign->options, "tag", NULL);
	return binding;
}

void
require_row_tracking(const TableSchema *schema)
{
	if (!schema->row_tracking)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"Paimon table \"%s\" has no row ids: it lacks the option \"row-tracking.enabled\"",
				schema->origin->table),
			errhint("The option can only be set when a table is created."));
}

const TableSnapshot *
binding_snapshot(const Binding *binding, const Table *table)
{
	if (binding->tag != NULL)
		return tag_read(table, binding->tag);
	return binding->snapshot_id != NO_ID ? snapshot_require(table, binding->snapshot_id)
										 : snapshot_latest(table);
}

const TableSchema *
binding_schema(const Binding *binding, Table *table, const TableSnapshot *snapshot)
{
	const TableSchema *schema = table_schema(table, table_latest_schema_id(table));

	if (!binding->options_only)
		require_readable(schema);
	if (!binding_travels(binding))
		return schema;
	schema = table_schema(table, snapshot->schema_id);
	require_readable(schema);
	return schema;
}

static FieldArray
readable_fields(const TableSchema *schema)
{
	FieldArray fields = fields_copy(schema->fields);

	if (schema->row_tracking)
	{
		array_push(fields, &row_id_field);
		array_push(fields, &sequence_number_field);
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

	if (namesake == NULL || namesake == field)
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
bind_field(const Binding *binding, const TableSchema *schema, Relation relation, AttrNumber column)
{
	const char *own_name = NameStr(TupleDescAttr(RelationGetDescr(relation), column - 1)->attname);
	List *options = GetForeignColumnOptions(binding->relation, column);
	const char *name =
		fdw_option(options, "column_name") != NULL ? fdw_option(options, "column_name") : own_name;
	int64 id = fdw_option_integer(options, "field_id", NO_ID);
	FieldArray fields = readable_fields(schema);
	int place = id >= 0 && id <= PG_INT32_MAX ? fields_find(fields, (int) id) : -1;
	const Field *field = id == NO_ID  ? field_by_name(fields, name)
						 : place >= 0 ? fields.items[place]
									  : NULL;

	if (field == NULL ||
		(strcmp(field->name, name) != 0 && id_has_moved(binding, schema, field, name)))
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("column \"%s\" of foreign table \"%s\" matches no column of Paimon table \"%s\"",
				   own_name, RelationGetRelationName(relation), binding->table->name),
			id == NO_ID ? errdetail("Its columns are: %s.", fields_describe(fields))
						: errdetail("The column with field_id " INT64_FORMAT
									" has been dropped, or the table has been replaced.",
									id),
			errhint("Import the table again, or change the column's option \"%s\".",
					id == NO_ID ? "column_name" : "field_id"));
	return field;
}

TypedField
bind_column(const Binding *binding, const TableSchema *schema, Relation relation, AttrNumber column)
{
	Form_pg_attribute attribute;
	const Field *field;
	const DataType *unknown;
	SqlType declared;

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
