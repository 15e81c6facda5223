#include "read/plan/second_scan.h"

#include "table/schema/features.h"

static bool
types_are_alike(const DataType *a, const DataType *b)
{
	if (a->kind != b->kind || a->precision != b->precision || a->scale != b->scale ||
		a->members.count != b->members.count)
		return false;
	for (int i = 0; i < a->members.count; i++)
		if (!types_are_alike(a->members.items[i].type, b->members.items[i].type))
			return false;
	return true;
}

static bool
fields_are_alike(FieldArray a, FieldArray b)
{
	for (int i = 0; i < Min(a.count, b.count); i++)
		if (a.items[i]->position != b.items[i]->position ||
			!types_are_alike(&a.items[i]->type, &b.items[i]->type))
			return false;
	return a.count == b.count;
}

/*
 * Is a column's name at another position there? Replacing a table leaves its branches as they were.
 */
static bool
names_have_moved(const TableSchema *own, const TableSchema *other)
{
	array_each(field, own->fields)
	{
		const Field *namesake = schema_field_by_name(other, field->name);

		if (namesake != NULL && namesake->position != field->position)
			return true;
	}
	return false;
}

const ScanSpec *
second_branch_spec(const ScanSpec *spec)
{
	const TableSchema *own = spec->view->schema;
	const TableSchema *other = spec->view->second_branch->schema;
	ScanSpec *second = memcpy(palloc(sizeof(ScanSpec)), spec, sizeof(ScanSpec));

	require_readable(other);
	if (!fields_are_alike(own->fields, other->fields) ||
		!fields_are_alike(own->partition_keys, other->partition_keys) ||
		names_have_moved(own, other))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"cannot read Paimon table \"%s\": the branch in its option \"%s\" has other columns",
				spec->view->table->name,
				spec->view->second_is_primary ? "scan.primary-branch" : "scan.fallback-branch"),
			errhint(
				"Give both branches the same columns in the same order, or remove the option."));

	/*
	 * Each branch assigns its own field ids, so columns are matched by position. Java's
	 * FallbackReadFileStoreTable also requires the same types in the same order.
	 */
	second->view = spec->view->second_branch;
	second->columns = (FieldArray){0};
	array_each(field, spec->columns)
		array_push(second->columns,
				   field->position >= 0 ? other->fields.items[field->position] : field);
	return second;
}
