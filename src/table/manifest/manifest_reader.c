#include "table/manifest/manifest_reader.h"

#include "format/avro/container.h"
#include "format/orc/record_reader.h"
#include "table/schema/options.h"

struct ManifestReader
{
	MemoryContext context;
	MemoryContext record_context;
	bool keeps_records; /* in the caller's context, with the blocks that they point into */
	const AvroRecord *type;
	Provenance provenance;
	AvroInput input;
	OrcRecords *orc; /* takes the place of input, if the file is ORC */
	const AvroDecoder *decoder;
	Cursor block;
	int64 left_in_block;
	int64 left_in_file; /* what the manifest list still promises; only for a manifest */
	Bytes encoded;		/* the last record */
	void *record;
};

static ManifestReader *
open_reader(const Table *table, const char *name, int64 size, const AvroRecord *type,
			bool missing_ok)
{
	const Origin *origin = table_file(table, table->root, "manifest", name);
	MemoryContext context = context_create("Paimon manifest");
	MemoryContext caller = MemoryContextSwitchTo(context);
	ManifestReader *reader = palloc0(sizeof(ManifestReader));
	Bytes content = storage_read(table->catalog.storage, origin, missing_ok);
	const AvroSchema *written;

	if (content.data == NULL)
	{
		MemoryContextSwitchTo(caller);
		MemoryContextDelete(context);
		return NULL;
	}

	/* Cut between two blocks, an Avro file would look whole. */
	if (size != NULL_INTEGER && (int64) content.size != size)
		fail_damaged(origin, "it has %zu bytes instead of " INT64_FORMAT, content.size, size);
	reader->context = context;
	reader->record_context = context_create("Paimon manifest record");
	reader->type = type;
	reader->record = palloc(type->size);
	if (begins_as_orc(content))
	{
		reader->orc = orc_records_open(input_of_bytes(content, origin), table->catalog.writer_zone);
		written = reader->orc->schema;
	}
	else
	{
		avro_input_open(&reader->input, content, origin);
		written = avro_schema_parse(reader->input.schema_text, origin);
	}
	reader->decoder = avro_decoder_create(written, type, origin);
	MemoryContextSwitchTo(caller);

	reader->provenance =
		(Provenance){origin, string_copy_if_any(avro_decoder_unknown_field(reader->decoder))};
	return reader;
}

static bool
read_block(ManifestReader *reader)
{
	return reader->orc != NULL
			   ? orc_records_next_block(reader->orc, &reader->block, &reader->left_in_block)
			   : avro_input_next_block(&reader->input, &reader->block, &reader->left_in_block);
}

static bool
read_record(ManifestReader *reader)
{
	MemoryContext caller = CurrentMemoryContext;

	CHECK_FOR_INTERRUPTS();
	while (reader->left_in_block == 0)
	{
		if (cursor_remaining(&reader->block) > 0)
			fail_damaged(reader->provenance.origin, "an Avro block is longer than its records");
		if (!read_block(reader))
			return false;
		if (reader->keeps_records)
			reader->block = cursor_over(
				bytes_copy(bytes_of(reader->block.next, cursor_remaining(&reader->block))),
				reader->provenance.origin);
	}
	if (reader->keeps_records)
		reader->record = palloc(reader->type->size);
	else
	{
		MemoryContextReset(reader->record_context);
		MemoryContextSwitchTo(reader->record_context);
	}
	reader->encoded.data = reader->block.next;
	avro_decode(reader->decoder, &reader->block, reader->record);
	*(Provenance *) reader->record = reader->provenance;
	reader->encoded.size = reader->block.next - reader->encoded.data;
	reader->left_in_block--;
	MemoryContextSwitchTo(caller);
	return true;
}

static void
check_version(const ManifestReader *reader, int64 version, int64 expected)
{
	if (version != expected)
		fail_unsupported_file(reader->provenance.origin,
							  "version " INT64_FORMAT " of the manifest format", version);
}

void
manifest_prefetch(const Table *table, const char *name, int64 size)
{
	if (store_traits(table->root)->is_slow)
		storage_prefetch(table->catalog.storage, table_file(table, table->root, "manifest", name),
						 size);
}

void
manifests_prefetch(const Table *table, ManifestMetaArray manifests, int place)
{
	int end = place + MANIFESTS_IN_FLIGHT;

	for (int i = place == 0 ? 0 : end - 1; i < Min(end, manifests.count); i++)
		manifest_prefetch(table, manifests.items[i]->name, manifests.items[i]->size);
}

static ManifestReader *
open_manifest(const Table *table, const ManifestMeta *manifest, bool missing_ok)
{
	ManifestReader *reader =
		open_reader(table, manifest->name, manifest->size, &manifest_entry_record, missing_ok);

	if (reader != NULL)
		reader->left_in_file = manifest->added_count + manifest->deleted_count;
	return reader;
}

ManifestReader *
manifest_open(const Table *table, const ManifestMeta *manifest)
{
	return open_manifest(table, manifest, false);
}

ManifestReader *
manifest_open_lasting(const Table *table, const ManifestMeta *manifest)
{
	ManifestReader *reader = manifest_open(table, manifest);

	reader->keeps_records = true;
	return reader;
}

ManifestReader *
manifest_open_if_present(const Table *table, const ManifestMeta *manifest)
{
	return open_manifest(table, manifest, true);
}

static bool
entry_is_plausible(const ManifestEntry *entry)
{
	const DataFile *file = &entry->file;

	return (entry->kind == ENTRY_ADD || entry->kind == ENTRY_DELETE) &&
		   entry->bucket >= POSTPONED_BUCKET && entry->total_buckets != 0 &&
		   is_plain_file_name(file->name) && file->size >= 0 && file->row_count >= 0 &&
		   file->schema_id >= 0 && file->level >= 0 &&
		   (file->first_row_id == NULL_INTEGER ||
			(file->first_row_id >= 0 && file->first_row_id < PG_INT64_MAX - file->row_count));
}

const ManifestEntry *
manifest_next(ManifestReader *reader)
{
	const ManifestEntry *entry;

	if (!read_record(reader))
	{
		if (reader->left_in_file != 0)
			fail_damaged(reader->provenance.origin,
						 "its number of entries differs from that in its manifest list");
		MemoryContextDelete(reader->context);
		return NULL;
	}
	entry = reader->record;
	reader->left_in_file--;
	check_version(reader, entry->version, MANIFEST_VERSION);
	if (!entry_is_plausible(entry))
		fail_damaged(reader->provenance.origin, "its entry for \"%s\" is invalid",
					 entry->file.name);
	return entry;
}

ManifestEntry *
manifest_keep(ManifestReader *reader)
{
	ManifestEntry *entry = palloc(sizeof(ManifestEntry) + reader->encoded.size);
	Bytes encoded = bytes_of(memcpy(entry + 1, reader->encoded.data, reader->encoded.size),
							 reader->encoded.size);
	Cursor cursor = cursor_over(encoded, reader->provenance.origin);

	avro_decode(reader->decoder, &cursor, entry);
	entry->provenance = reader->provenance;
	return entry;
}

static ManifestMetaArray
read_list(ManifestReader *reader)
{
	ManifestMetaArray manifests = {0};

	reader->keeps_records = true;
	while (read_record(reader))
	{
		const ManifestMeta *manifest = reader->record;

		check_version(reader, manifest->version, MANIFEST_VERSION);
		if (!is_plain_file_name(manifest->name))
			fail_damaged(reader->provenance.origin, "\"%s\" is not the name of a manifest",
						 manifest->name);
		array_push(manifests, manifest);
	}
	MemoryContextDelete(reader->context);
	return manifests;
}

ManifestMetaArray
manifest_list_read(const Table *table, ManifestListName list)
{
	return read_list(open_reader(table, list.name, list.size, &manifest_meta_record, false));
}

bool
manifest_list_read_if_present(const Table *table, ManifestListName list,
							  ManifestMetaArray *manifests)
{
	ManifestReader *reader = open_reader(table, list.name, list.size, &manifest_meta_record, true);

	if (reader != NULL)
		*manifests = read_list(reader);
	return reader != NULL;
}

ManifestMetaArray
snapshot_manifests(const Table *table, const TableSnapshot *snapshot)
{
	ManifestMetaArray manifests = {0};
	ManifestMetaArray delta;

	if (snapshot == NULL)
		return manifests;
	manifest_prefetch(table, snapshot->delta.name, snapshot->delta.size);
	manifests = manifest_list_read(table, snapshot->base);
	delta = manifest_list_read(table, snapshot->delta);
	array_push_all(manifests, delta);
	return manifests;
}

static bool
index_entry_is_plausible(const IndexEntry *entry)
{
	array_each(range, entry->ranges)
		if (range == NULL)
			return false;
	return entry->kind == ENTRY_ADD && is_plain_file_name(entry->name);
}

static IndexEntryArray
read_index_entries(ManifestReader *reader)
{
	IndexEntryArray entries = {0};

	reader->keeps_records = true;
	while (read_record(reader))
	{
		const IndexEntry *entry = reader->record;

		check_version(reader, entry->version, INDEX_MANIFEST_VERSION);
		if (!index_entry_is_plausible(entry))
			fail_damaged(reader->provenance.origin, "its entry for \"%s\" is invalid", entry->name);
		array_push(entries, entry);
	}
	MemoryContextDelete(reader->context);
	return entries;
}

IndexEntryArray
snapshot_index_entries(const Table *table, const TableSnapshot *snapshot)
{
	if (snapshot == NULL || snapshot->index_manifest == NULL)
		return (IndexEntryArray){0};
	return read_index_entries(
		open_reader(table, snapshot->index_manifest, NULL_INTEGER, &index_entry_record, false));
}

bool
index_entries_read_if_present(const Table *table, const char *name, IndexEntryArray *entries)
{
	ManifestReader *reader = open_reader(table, name, NULL_INTEGER, &index_entry_record, true);

	if (reader != NULL)
		*entries = read_index_entries(reader);
	return reader != NULL;
}

/*
 * Up to 2.0, Java reads manifests in the format that the option names (FileFormat.manifestFormat).
 * From 2.1 it ignores the option and knows only Avro. So the manifests that are there tell which
 * Java uses the table.
 */
bool
manifests_are_orc(const Table *table, const TableSchema *schema, const TableSnapshot *snapshot)
{
	if (snapshot == NULL)
		return option_is(schema, OPTION_MANIFEST_FORMAT, "orc");
	return option_is(schema, OPTION_MANIFEST_FORMAT, "orc") &&
		   begins_as_orc(storage_read(
			   table->catalog.storage,
			   table_file(table, table->root, "manifest", snapshot->delta.name), false));
}
