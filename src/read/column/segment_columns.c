#include "read/column/segment_columns.h"

#include "base/settings.h"
#include "read/column/blob_column.h"
#include "read/column/cast_column.h"
#include "read/column/derived_column.h"
#include "read/column/managed_blob_column.h"
#include "read/column/patchwork_column.h"
#include "read/column/stored_column.h"
#include "read/plan/column_group.h"
#include "table/manifest/file_stats.h"
#include "table/manifest/lineage.h"
#include "table/schema/options.h"
#include "table/value/binary_row.h"

typedef struct Opener
{
	const ScanSpec *spec;
	const Segment *segment;
	Table *table;
	const TableSchema *schema;
	FileReader **files; /* by index in the segment; NULL until needed */
	SegmentColumns result;
} Opener;

static const Origin *
origin_of(const Opener *opener, const ManifestEntry *entry)
{
	return data_file_origin(opener->table, opener->schema, entry);
}

static FormatOptions
format_options(const Opener *opener, const ManifestEntry *entry)
{
	return (FormatOptions){
		.writer_zone = opener->table->catalog.writer_zone,
		.orc_shifts_instants = option_boolean(opener->schema, OPTION_ORC_TIMESTAMP_LTZ_LEGACY_TYPE),
		.row_count = entry->file.row_count,
		.orc_positional_levels = file_positional_levels(opener->schema, entry) - 1};
}

static FileReader *
open_unshared_file(const Opener *opener, const ManifestEntry *entry)
{
	FileReader *file = file_reader_open(opener->table->catalog.storage, origin_of(opener, entry),
										entry->file.size, format_options(opener, entry));

	if (file->row_count != entry->file.row_count)
		fail_damaged(origin_of(opener, entry),
					 "it has " INT64_FORMAT " rows, but its manifest says " INT64_FORMAT,
					 file->row_count, entry->file.row_count);
	return file;
}

/* Opens a file of the segment once, for all of its columns. */
static FileReader *
open_file(Opener *opener, const ManifestEntry *entry)
{
	int index = 0;
	FileReader *file;

	while (opener->segment->files.items[index] != entry)
		index++;
	if (opener->files[index] != NULL)
		return opener->files[index];

	file = open_unshared_file(opener, entry);
	if (opener->result.file_count++ == 0)
		opener->result.first_file = file;
	if (file->expect_rows != NULL && file->row_count == opener->segment->anchor->file.row_count)
		array_push(opener->result.fetching_files, file);
	return opener->files[index] = file;
}

static ColumnReader *
constant_integer(int64 number)
{
	return constant_column(LAYOUT_INTEGER,
						   number == NULL_INTEGER ? NULL_VALUE : (Value){.integer = number});
}

static ColumnReader *
open_stored_column(Opener *opener, const ManifestEntry *entry, const Field *stored)
{
	return stored_column_open(opener->spec->view, entry, open_file(opener, entry), stored);
}

static ColumnReader *
open_blob_column(const Opener *opener, const Field *field)
{
	const ManifestEntry *entry = segment_file_holding(opener->table, opener->segment, field);
	const TableSchema *schema;
	const Field *stored;

	if (entry == NULL)
		return blob_column_open(opener->spec, opener->segment, field);
	schema = table_schema(opener->table, entry->file.schema_id);
	stored = file_field(opener->table, entry, field->id);
	require_stored_blobs(schema, stored);
	if (schema_has_primary_key(schema))
		return cast_column(
			managed_blob_column(opener->spec, entry,
								stored_column_open(opener->spec->view, entry,
												   open_unshared_file(opener, entry), stored),
								&stored->type),
			&stored->type, opener->table, field);
	if (!schema->data_evolution)
		fail_unsupported("read", opener->table->name,
						 "the BLOB column \"%s\" without a primary key or Data Evolution",
						 field->name);
	return blob_column_open(opener->spec, opener->segment, field);
}

/*
 * For a column that no normal file holds. One of Paimon's type VECTOR may lie in files of its own.
 * Any other was added later, and is NULL.
 */
static ColumnReader *
open_patched_column(Opener *opener, const Field *field)
{
	const ManifestEntry *anchor = opener->segment->anchor;
	PatchArray patches = {0};

	array_each(entry, opener->segment->files)
	{
		const Field *stored = file_field(opener->table, entry, field->id);

		if (stored == NULL || file_is_blob(&entry->file))
			continue;

		/* The first file must have the segment's own rows. */
		if (opener->result.file_count == 0)
			open_file(opener, anchor);
		array_push(patches, (Patch){entry->file.first_row_id - anchor->file.first_row_id,
									entry->file.row_count,
									cast_column(open_stored_column(opener, entry, stored),
												&stored->type, opener->table, field)});
	}
	return patches.count > 0 ? patchwork_column(patches, field->name, origin_of(opener, anchor))
							 : constant_column(field->type.layout, NULL_VALUE);
}

static ColumnReader *
open_table_column(Opener *opener, const Field *field)
{
	const ManifestEntry *anchor = opener->segment->anchor;
	int partition_key = fields_find(opener->schema->partition_keys, field->id);
	const ManifestEntry *entry;
	const Field *stored;

	if (partition_key >= 0)
		return constant_column(field->type.layout,
							   binary_row_value(anchor->partition, partition_key, &field->type,
												anchor->provenance.origin));
	require_file_in_lineage(opener->table, anchor, opener->schema, field);
	if (type_find(&field->type, TYPE_BLOB) != NULL)
		return open_blob_column(opener, field);
	entry = segment_file_holding(opener->table, opener->segment, field);
	if (entry == NULL)
		return open_patched_column(opener, field);

	stored = file_field(opener->table, entry, field->id);
	return cast_column(open_stored_column(opener, entry, stored), &stored->type, opener->table,
					   field);
}

/*
 * _ROW_ID or _SEQUENCE_NUMBER of an append table. They follow from the file's manifest entry,
 * unless a compaction or an update has stored them for some rows (Java's DataFileRecordReader).
 */
static ColumnReader *
open_tracking_column(Opener *opener, const Field *field)
{
	const ManifestEntry *newest = NULL;
	const DataFile *file;
	ColumnReader *implied;
	ColumnReader *stored = NULL;

	array_each(entry, opener->segment->files)
		if (newest == NULL && (entry == opener->segment->anchor || file_is_normal(&entry->file)))
			newest = entry;
	if (newest == NULL)
		elog(ERROR, "a segment lacks its anchor");
	file = &newest->file;

	if (field == &sequence_number_field)
		implied = constant_integer(file->max_sequence);
	else
		implied = file->first_row_id != NULL_INTEGER
					  ? counting_column(file->first_row_id, file->row_count)
					  : constant_integer(NULL_INTEGER);
	if (string_array_find(file->write_columns, field->name) >= 0)
		stored = open_stored_column(opener, newest, field);
	else if (!opener->schema->data_evolution)
	{
		FileReader *reader = open_file(opener, newest);

		stored = reader->open_column(reader, field->name, &field->type);
	}
	return stored != NULL ? coalescing_column(stored, implied) : implied;
}

/*
 * _VALUE_KIND or _SEQUENCE_NUMBER of a primary-key table. They are not read where the manifest says
 * enough. With "sequence.snapshot-ordering", the entry's number replaces the stored ones (Java's
 * KeyValueFileReaderFactory).
 */
static ColumnReader *
open_record_column(Opener *opener, const Field *field)
{
	const ManifestEntry *entry = opener->segment->anchor;

	if (field == &value_kind_field && entry->file.retraction_count == 0 && settings.merge_skipping)
		return constant_integer(ROW_INSERT);
	if (field == &sequence_number_field && entry->file.source == SOURCE_APPEND &&
		option_boolean(opener->schema, OPTION_SEQUENCE_SNAPSHOT_ORDERING))
		return constant_integer(entry->file.min_sequence);

	/* Not the least number, which can be too low for the merge's ranks (write/bucket/numbering.h).
	 */
	if (field == &sequence_number_field && opener->segment->ranked_by_file)
		return constant_integer(entry->file.max_sequence);
	return open_stored_column(opener, entry, field);
}

static ColumnReader *
open_column(Opener *opener, const Field *field)
{
	if (field == &row_address_field)
		return counting_column(opener->segment->first_address,
							   opener->segment->anchor->file.row_count);
	if (field == &file_time_field)
		return constant_integer(Max(opener->segment->anchor->file.creation_time, 0));
	if (field == &value_kind_field && !schema_has_primary_key(opener->schema))
		return constant_integer(ROW_INSERT);
	if (field->position >= 0)
		return open_table_column(opener, field);
	return schema_has_primary_key(opener->schema) ? open_record_column(opener, field)
												  : open_tracking_column(opener, field);
}

SegmentColumns
segment_columns_open(const ScanSpec *spec, const Segment *segment, FieldArray fields)
{
	Opener opener = {.spec = spec,
					 .segment = segment,
					 .table = spec->view->table,
					 .schema = spec->view->schema,
					 .files = palloc0(segment->files.count * sizeof(FileReader *)),
					 .result.columns = palloc(fields.count * sizeof(ColumnReader *))};

	for (int i = 0; i < fields.count; i++)
		opener.result.columns[i] = open_column(&opener, fields.items[i]);

	/*
	 * Even count(*) opens a file, to check that it exists and has as many rows as its manifest
	 * says.
	 */
	if (opener.result.file_count == 0)
		open_file(&opener, segment->anchor);
	return opener.result;
}
