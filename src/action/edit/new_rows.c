#include "action/edit/new_rows.h"

#include "action/expire/strict_partitions.h"
#include "base/settings.h"
#include "table/value/binary_row.h"
#include "table/value/bucket.h"
#include "write/file/data_writer.h"
#include "write/sort/spool.h"
#include "write/table_writer.h"

/* The table's writer needs all of maintenance_work_mem while it drains the spool. */
#define MAX_SPOOL_MEMORY ((size_t) 16 * 1024 * 1024)

struct NewRows
{
	const TableView *view;
	BucketFunction *bucket_function; /* NULL if rows are not hashed */
	Value *key;
	Spool *spool;
	SpoolRun *runs[2]; /* by whether the rows keep their ids; NULL while there are none */
};

NewRows *
new_rows_create(const TableView *view)
{
	const TableSchema *schema = view->schema;
	NewRows *rows = palloc(sizeof(NewRows));
	TableView *own_view = memcpy(palloc(sizeof(TableView)), view, sizeof(TableView));

	/* Streaming readers get none of an UPDATE's rows, so those may go to any partition. */
	own_view->is_overwrite = false;
	*rows = (NewRows){own_view, routes_by_hash(schema) ? bucket_function_require(schema) : NULL,
					  palloc(schema->fields.count * sizeof(Value)),
					  spool_create(compaction_columns(schema),
								   Min(maintenance_memory_limit() / 4, MAX_SPOOL_MEMORY))};
	return rows;
}

bool
leaves_partition(const NewRows *rows, const RowEdit *edit, const ManifestEntry *file)
{
	FieldArray keys = rows->view->schema->partition_keys;

	for (int i = 0; i < keys.count; i++)
	{
		const Field *key = keys.items[i];
		Value old;

		if (!edit->is_set[key->position])
			continue;
		old = binary_row_value(file->partition, i, &key->type, file->provenance.origin);
		if (value_compare(key->type.layout, &old, &edit->values[key->position]) != 0)
			return true;
	}
	return false;
}

bool
leaves_bucket(const NewRows *rows, const RowEdit *edit, const Value *row, const ManifestEntry *file)
{
	BucketFunction *function = rows->bucket_function;
	bool has_new_key = false;

	if (function == NULL)
		return false;
	for (int i = 0; i < function->keys.count; i++)
	{
		has_new_key |= edit->is_set[function->keys.items[i]->position];
		rows->key[i] = row[function->keys.items[i]->position];
	}
	return has_new_key &&
		   (file->total_buckets <= 0 || bucket_of_hash(bucket_hash(function, rows->key),
													   (int) file->total_buckets) != file->bucket);
}

void
new_rows_add(NewRows *rows, const Value *row, bool keeps_id)
{
	if (rows->runs[keeps_id] == NULL)
		rows->runs[keeps_id] = spool_start_run(rows->spool);
	spool_append(rows->runs[keeps_id], row);
}

static PartitionChangeArray
write_run(const NewRows *rows, FileMaker *maker, bool keeps_ids)
{
	const TableView *view = rows->view;
	int column_count = compaction_columns(view->schema).count;
	TableWriter *writer = table_writer_create(view, maker, keeps_ids ? OP_UPDATE : OP_INSERT);
	StrictPartitions *strict = strict_partitions_create(view->table, view->schema);
	BatchSource *source = spool_read(rows->runs[keeps_ids]);
	Value *row = palloc(column_count * sizeof(Value));

	for (Batch *batch; (batch = source->next(source)) != NULL;)
		for (int i = 0; i < batch->row_count; i++)
		{
			batch_row(batch, i, column_count, row);
			if (strict != NULL)
				require_strict_partition(strict, row);
			table_writer_add(writer, row, ROW_INSERT, UNKNOWN_BUCKET);
		}
	return table_writer_finish(writer, view, 0);
}

PartitionChangeArray
new_rows_write(NewRows *rows, FileMaker *maker)
{
	PartitionChangeArray changes = {0};

	for (size_t keeps_ids = 0; keeps_ids < lengthof(rows->runs); keeps_ids++)
		if (rows->runs[keeps_ids] != NULL)
			array_push_all(changes, write_run(rows, maker, keeps_ids));
	spool_close(rows->spool);
	return changes;
}
