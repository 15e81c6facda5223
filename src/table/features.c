#include "table/features.h"

void
require_listable(const TableSchema *schema)
{
	refuse(refusal_by_options(schema, OP_LIST));
}

void
require_readable(const TableSchema *schema)
{
	refuse(refusal_by_options(schema, OP_READ));
}

void
require_committable(const TableSchema *schema)
{
	refuse(refusal_by_options(schema, OP_COMMIT));
}

void
require_data_writable(const TableSchema *schema)
{
	refuse(refusal_by_options(schema, OP_COMPACT));
	refuse(refusal_by_types(schema));
}

void
require_taggable(const TableSchema *schema)
{
	refuse(refusal_by_options(schema, OP_TAG));
}

void
require_no_metastore(const TableSchema *schema)
{
	refuse(refusal_by_options(schema, OP_DROP_PARTITION));
}

/* What keeps us from writing values of the type, or NULL. */
static const char *
unwritable_part(const DataType *type)
{
	if (type->kind == TYPE_UNKNOWN)
		return psprintf("the type %s", type->name);
	if (type->kind == TYPE_ROW && type->members.count == 0)
		return "the ROW without fields";
	array_each(member, type->members)
	{
		const char *part = member.type->kind == TYPE_BLOB ? psprintf("the %s of BLOB", type->name)
														  : unwritable_part(member.type);

		if (part != NULL)
			return part;
	}
	return NULL;
}

const Refusal *
refusal_by_types(const TableSchema *schema)
{
	const char *table = schema->origin->table;
	int blob_count = 0;

	array_each(field, schema->fields)
	{
		const char *part = unwritable_part(&field->type);

		if (part != NULL)
			return refusal_of_feature("write", table,
									  psprintf("%s in column \"%s\"", part, field->name));
		blob_count += field->type.kind == TYPE_BLOB;
	}
	if (blob_count > 0 && (!schema->data_evolution || schema_has_primary_key(schema)))
		return refusal_of_feature("write", table, "a BLOB column without Data Evolution");
	if (blob_count == schema->fields.count)
		return refusal_of_feature("write", table, "a table with only BLOB columns");
	return NULL;
}
