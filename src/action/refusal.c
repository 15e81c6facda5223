/*
 * The rules are tried in order, and the first refusal is the answer. Those that the user can remedy
 * come last, so that nobody follows a hint only to meet a refusal that has none.
 */
#include "action/refusal.h"

#include "table/schema/options.h"
#include "table/value/bucket.h"

/* After this remedy, the same statement works on the same table. */
static const char enable_deletion_vectors[] =
	"Set the table's options \"deletion-vectors.modifiable\" and then \"deletion-vectors.enabled\" to true, and restart the jobs that write it.";

typedef const Refusal *(*Rule)(const TableSchema *schema, TableOperation operation);

static const Refusal *
wrong_kind(const TableSchema *schema, const char *action, const char *cause, const char *detail,
		   const char *remedy)
{
	return refusal_create(
		ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
		psprintf("cannot %s Paimon table \"%s\": %s", action, schema->origin->table, cause), detail,
		remedy);
}

static const Refusal *
unsupported(const TableSchema *schema, const char *action, const char *feature)
{
	return refusal_of_feature(action, schema->origin->table, feature);
}

/* May a hint name this operation? It must be possible, or become so by that remedy. */
static bool
is_within_reach(const TableSchema *schema, TableOperation operation)
{
	const Refusal *refusal = schema_refusal(schema, operation);

	return refusal == NULL || refusal->remedy == enable_deletion_vectors;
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

static const Refusal *
by_types(const TableSchema *schema, TableOperation operation)
{
	int blob_count = 0;

	array_each(field, schema->fields)
	{
		const char *part = unwritable_part(&field->type);

		if (part != NULL)
			return unsupported(schema, "write", psprintf("%s in column \"%s\"", part, field->name));
		blob_count += field->type.kind == TYPE_BLOB;
	}
	if (blob_count > 0 && (!schema->data_evolution || schema_has_primary_key(schema)))
		return unsupported(schema, "write", "a BLOB column without Data Evolution");
	if (blob_count == schema->fields.count)
		return unsupported(schema, "write", "a table with only BLOB columns");
	return NULL;
}

static const Refusal *
by_bucket_mode(const TableSchema *schema, TableOperation operation)
{
	if (schema->bucket_count != UNHASHED_BUCKETS)
		return NULL;
	return wrong_kind(schema, "rescale", "its option \"bucket\" is -1",
					  schema->bucket_mode == BUCKETS_DYNAMIC
						  ? "A table with dynamic buckets adds them by itself."
						  : "The table's rows are not divided into buckets.",
					  "Only a table with a fixed or postponed number of buckets can be rescaled.");
}

static const Refusal *
by_bucket_function(const TableSchema *schema, TableOperation operation)
{
	return operation == OP_RESCALE || routes_by_hash(schema) || schema_has_primary_key(schema)
			   ? bucket_function_refusal(schema)
			   : NULL;
}

static const Refusal *
by_engine_for_update(const TableSchema *schema, TableOperation operation)
{
	if (!schema_has_primary_key(schema))
		return unsupported(schema, "update", "UPDATE without a primary key");
	return NULL;
}

/* An UPDATE or a DELETE finds the stored row by its key, which has passed through PostgreSQL. */
static const Refusal *
by_lossy_keys(const TableSchema *schema, TableOperation operation)
{
	array_each(field, schema->fields)
		if (schema_has_primary_key(schema) && type_has_nanos(&field->type) &&
			(fields_find(schema->primary_keys, field->id) >= 0 ||
			 fields_find(schema->partition_keys, field->id) >= 0))
			return unsupported(
				schema, "change rows of",
				psprintf("the key column \"%s\", whose nanoseconds PostgreSQL would lose,",
						 field->name));
	return NULL;
}

static const Refusal *
by_deletion_vectors(const TableSchema *schema, TableOperation operation)
{
	if (schema_has_primary_key(schema))
		return refusal_create(
			ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
			psprintf(
				"cannot delete from Paimon table \"%s\" by deletion vectors: it has a primary key",
				schema->origin->table),
			NULL,
			is_within_reach(schema, OP_DELETE)
				? "Use DELETE, which writes change records to such a table."
				: NULL);
	if (schema->bucket_mode != BUCKETS_UNAWARE)
		return wrong_kind(
			schema, "delete from", "its option \"bucket\" is not -1",
			"In a bucketed table, a running Flink or Spark writer would overwrite the deletion vectors and bring the rows back.",
			"Delete with Spark, or copy the rows to a table that has \"deletion-vectors.enabled\" and no buckets.");
	if (!schema->deletion_vectors)
		return wrong_kind(schema, "delete from", "it lacks the option \"deletion-vectors.enabled\"",
						  NULL, enable_deletion_vectors);
	return NULL;
}

static const Refusal *
by_partition_keys(const TableSchema *schema, TableOperation operation)
{
	const char *remedy = NULL;

	if (schema->partition_keys.count > 0)
		return NULL;
	if (operation == OP_RESTORE_PARTITION && is_within_reach(schema, OP_INSERT))
		remedy =
			"To bring rows back, INSERT them from a foreign table with the option \"snapshot_id\", \"tag\" or \"as_of\".";
	else if (operation != OP_RESTORE_PARTITION && is_within_reach(schema, OP_DELETE))
		remedy = "To remove old rows from it, use DELETE.";
	return refusal_create(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
						  psprintf("Paimon table \"%s\" is not partitioned", schema->origin->table),
						  NULL, remedy);
}

/* A key may have moved to another partition since, and would then be there twice. */
static const Refusal *
by_moving_keys(const TableSchema *schema, TableOperation operation)
{
	return keys_span_partitions(schema) ? unsupported(schema, "restore a partition of",
													  "a primary key that spans partitions")
										: NULL;
}

#define BY_RECORDS (ONLY(OP_INSERT) | ONLY(OP_UPDATE) | ONLY(OP_DELETE))

static const struct
{
	OperationSet operations;
	Rule rule;
} rules[] = {
	{~(OperationSet) 0, refusal_by_options},
	{ONLY(OP_RESCALE), by_bucket_mode},
	{BY_RECORDS | ONLY(OP_RESCALE) | ONLY(OP_COMPACT) | ONLY(OP_MATERIALIZE), by_types},
	{BY_RECORDS | ONLY(OP_RESCALE), by_bucket_function},
	{ONLY(OP_UPDATE), by_engine_for_update},
	{ONLY(OP_UPDATE) | ONLY(OP_DELETE), by_lossy_keys},
	{ONLY(OP_DELETE_WHERE), by_deletion_vectors},
	{ONLY(OP_EXPIRE_PARTITIONS) | ONLY(OP_DROP_PARTITION) | ONLY(OP_RESTORE_PARTITION),
	 by_partition_keys},
	{ONLY(OP_RESTORE_PARTITION), by_moving_keys},
};

const Refusal *
schema_refusal(const TableSchema *schema, TableOperation operation)
{
	const Refusal *refusal = NULL;

	if (operation == OP_DELETE && !schema_has_primary_key(schema))
		operation = OP_DELETE_WHERE;
	for (size_t i = 0; i < lengthof(rules) && refusal == NULL; i++)
		if ((rules[i].operations & ONLY(operation)) != 0)
			refusal = rules[i].rule(schema, operation);
	return refusal;
}
