#include "table/manifest/manifest_writer.h"

#include "format/avro/container.h"
#include "format/orc/record_writer.h"
#include "table/manifest/partition_bounds.h"
#include "table/schema/options.h"

typedef struct RecordOutput
{
	OutputFile *file;
	AvroOutput avro;
	OrcOutput *orc; /* takes the place of avro, or is NULL */
} RecordOutput;

struct ManifestWriter
{
	FileMaker *maker;
	int64 target_size;
	ManifestMetaArray finished;

	ManifestMeta *open; /* NULL between manifests */
	RecordOutput output;
	PartitionBounds *partition_bounds;
};

static void
start_file(FileMaker *maker, const char *name, const AvroRecord *type, RecordOutput *output)
{
	output->file =
		file_maker_open(maker, table_file(maker->table, maker->table->root, "manifest", name));
	output->orc = maker->orc_manifests ? orc_output_open(output->file, type) : NULL;
	if (output->orc == NULL)
		avro_output_open(&output->avro, output->file, avro_schema_text(type));
}

static int64
finish_file(RecordOutput *output)
{
	return output->orc != NULL ? orc_output_finish(output->orc) : avro_output_finish(&output->avro);
}

static void
write_record(const FileMaker *maker, RecordOutput *output, const AvroRecord *type,
			 const void *record)
{
	const Provenance *provenance = record;

	CHECK_FOR_INTERRUPTS();

	/* Writing the record back would lose that field. */
	if (provenance->unknown_field != NULL)
		fail_unsupported("change", maker->table->name,
						 "the metadata field \"%s\" of a newer Paimon release",
						 provenance->unknown_field);
	if (output->orc != NULL)
		orc_output_add(output->orc, record);
	else
	{
		avro_encode(type, record, &output->avro.block);
		avro_output_end_record(&output->avro);
	}
}

int64
manifest_target_size(const TableSchema *schema)
{
	return option_size(schema, OPTION_MANIFEST_TARGET_FILE_SIZE);
}

ManifestWriter *
manifest_writer_create(FileMaker *maker)
{
	ManifestWriter *writer = palloc0(sizeof(ManifestWriter));

	writer->maker = maker;
	writer->target_size = manifest_target_size(maker->schema);
	writer->partition_bounds = partition_bounds_create(maker->schema);
	return writer;
}

static void
start_manifest(ManifestWriter *writer, const ManifestEntry *first)
{
	writer->open = palloc(sizeof(ManifestMeta));
	*writer->open = (ManifestMeta){
		.version = MANIFEST_VERSION,
		.name = file_maker_name(writer->maker, "manifest-", ""),
		.min_bucket = PG_INT64_MAX,
		.max_bucket = POSTPONED_BUCKET,
		.min_level = PG_INT64_MAX,
		.min_row_id = PG_INT64_MAX,
		.total_buckets = first->total_buckets > 0 ? first->total_buckets : NULL_INTEGER,
	};
	start_file(writer->maker, writer->open->name, &manifest_entry_record, &writer->output);
}

static void
finish_manifest(ManifestWriter *writer)
{
	ManifestMeta *manifest = writer->open;

	manifest->size = finish_file(&writer->output);
	manifest->partition_stats = partition_bounds_take(writer->partition_bounds);
	manifest->provenance.origin =
		table_file(writer->maker->table, writer->maker->table->root, "manifest", manifest->name);

	/* NULL_INTEGER is the least, so one entry without row ids has left it as the minimum. */
	if (manifest->min_row_id == NULL_INTEGER)
		manifest->max_row_id = NULL_INTEGER;
	array_push(writer->finished, manifest);
	writer->open = NULL;
}

static void
summarize_entry(ManifestWriter *writer, const ManifestEntry *entry)
{
	ManifestMeta *manifest = writer->open;
	const DataFile *file = &entry->file;

	manifest->added_count += entry->kind == ENTRY_ADD;
	manifest->deleted_count += entry->kind == ENTRY_DELETE;
	manifest->schema_id = Max(manifest->schema_id, file->schema_id);
	manifest->min_bucket = Min(manifest->min_bucket, entry->bucket);
	manifest->max_bucket = Max(manifest->max_bucket, entry->bucket);
	manifest->min_level = Min(manifest->min_level, file->level);
	manifest->max_level = Max(manifest->max_level, file->level);
	manifest->min_row_id = Min(manifest->min_row_id, file->first_row_id);
	if (file->first_row_id != NULL_INTEGER)
		manifest->max_row_id = Max(manifest->max_row_id, end_row_id(file) - 1);
	if (manifest->total_buckets != entry->total_buckets)
		manifest->total_buckets = NULL_INTEGER;
	partition_bounds_add(writer->partition_bounds, entry);
}

void
manifest_writer_add(ManifestWriter *writer, const ManifestEntry *entry, EntryKind kind)
{
	ManifestEntry written = *entry;

	written.kind = kind;
	if (writer->open == NULL)
		start_manifest(writer, &written);
	write_record(writer->maker, &writer->output, &manifest_entry_record, &written);
	summarize_entry(writer, &written);
	if (output_size(writer->output.file) >= writer->target_size)
		finish_manifest(writer);
}

void
manifest_writer_reuse(ManifestWriter *writer, const ManifestMeta *manifest)
{
	if (writer->open != NULL)
		finish_manifest(writer);
	array_push(writer->finished, manifest);
}

ManifestMetaArray
manifest_writer_finish(ManifestWriter *writer)
{
	if (writer->open != NULL)
		finish_manifest(writer);
	return writer->finished;
}

ManifestListName
manifest_list_write(FileMaker *maker, ManifestMetaArray manifests)
{
	const char *name = file_maker_name(maker, "manifest-list-", "");
	RecordOutput output;

	start_file(maker, name, &manifest_meta_record, &output);
	array_each(manifest, manifests)
		write_record(maker, &output, &manifest_meta_record, manifest);
	return (ManifestListName){name, finish_file(&output)};
}

const char *
index_manifest_write(FileMaker *maker, IndexEntryArray entries)
{
	const char *name = file_maker_name(maker, "index-manifest-", "");
	RecordOutput output;

	if (entries.count == 0)
		return NULL;
	start_file(maker, name, &index_entry_record, &output);
	array_each(entry, entries)
		write_record(maker, &output, &index_entry_record, entry);
	finish_file(&output);
	return name;
}
