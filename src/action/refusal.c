/*
 * The rules are tried in order, and the first refusal is the answer. Those that the user can remedy
 * come last, so that nobody follows a hint only to meet a refusal that has none.
 */
#include "action/refusal.h"

#include "table/manifest/file_columns.h"
#include "table/schema/options.h"
#include "table/value/bucket.h"

/* After this remedy, the same statement works on the same table. */
#define SET_VECTORS "paimon.set_options('<foreign table>', '{\"deletion-vectors.enabled\": true}')"
static const char enable_deletion_vectors[] = "Call " SET_VECTORS ".";

#define USE_DELETE "Use DELETE, which rewrites the files that hold the rows"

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

	/* See column_update_refusal(). */
	if (operation == OP_UPDATE && schema->data_evolution)
		return NULL;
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
			is_within_reach(schema, OP_DELETE) ? USE_DELETE "." : NULL);
	if (!schema->deletion_vectors)
		return wrong_kind(schema, "delete from", "it lacks the option \"deletion-vectors.enabled\"",
						  NULL,
						  !schema->data_evolution && is_within_reach(schema, OP_DELETE)
							  ? USE_DELETE ", or call " SET_VECTORS "."
							  : enable_deletion_vectors);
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

	/* Rewriting files would give the rows of a Data Evolution table other ids. */
	if (operation == OP_DELETE && schema->bucket_mode == BUCKETS_UNAWARE &&
		(schema->deletion_vectors || schema->data_evolution))
		operation = OP_DELETE_WHERE;
	for (size_t i = 0; i < lengthof(rules) && refusal == NULL; i++)
		if ((rules[i].operations & ONLY(operation)) != 0)
			refusal = rules[i].rule(schema, operation);
	return refusal;
}

const Refusal *
column_update_refusal(const TableSchema *schema, const Field *field)
{
	const char *part = unwritable_part(&field->type);
	const char *option = blob_reference_option(schema, field);

	if (part != NULL)
		return unsupported(schema, "write", psprintf("%s in column \"%s\"", part, field->name));
	if (option_names_field(schema, OPTION_VIDEO_FRAME_FIELD, field))
		option = option_key(schema, OPTION_VIDEO_FRAME_FIELD);
	if (option_is_set(schema, OPTION_VECTOR_FILE_FORMAT) && field->type.kind == TYPE_ARRAY &&
		string_starts_with(field->type.name, "VECTOR"))
		option = option_key(schema, OPTION_VECTOR_FILE_FORMAT);
	return option != NULL
			   ? unsupported(schema, "write",
							 psprintf("its option \"%s\" for column \"%s\"", option, field->name))
			   : NULL;
}

const Refusal *
row_move_refusal(const TableSchema *schema, const Field *key)
{
	const Refusal *refusal = schema_refusal(schema, OP_INSERT);

	if (refusal != NULL || schema->deletion_vectors)
		return refusal;
	return wrong_kind(schema, psprintf("update partition column \"%s\" of", key->name),
					  "it lacks the option \"deletion-vectors.enabled\"",
					  "The row must be deleted from its old partition.", enable_deletion_vectors);
}
