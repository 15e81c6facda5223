#include "write/file/worker_files.h"

#include "table/schema/file_index_options.h"
#include "table/schema/options.h"

const char *
series_uuid(const char *uuid, uint32 number)
{
	return psprintf("%.*s%08x", (int) strlen(uuid) - 8, uuid, number);
}

FileMaker *
series_maker_create(Table *table, const TableSchema *schema, const char *uuid, uint32 number)
{
	FileMaker *maker =
		file_maker_create(table, schema, staged_files_create(table->catalog.storage));

	maker->uuid = series_uuid(uuid, number);
	return maker;
}

/* Its path is what those of the series' files begin with. */
static const Origin *
series_origin(const FileMaker *leader, Bytes partition, int64 bucket, const char *prefix,
			  uint32 number)
{
	ManifestEntry entry = {.provenance.origin = leader->schema->origin,
						   .partition = partition,
						   .bucket = bucket,
						   .file.name =
							   psprintf("%s%s-", prefix, series_uuid(leader->uuid, number))};

	CHECK_FOR_INTERRUPTS();
	return data_file_origin(leader->table, leader->schema, &entry);
}

void
expect_series(FileMaker *leader, Bytes partition, int64 bucket, uint32 number, const char *suffix)
{
	bool has_indexes =
		strcmp(suffix, DATA_FILE_SUFFIX) == 0 && asks_for_file_indexes(leader->schema);

	staged_files_expect(
		leader->staged,
		series_origin(leader, partition, bucket, data_file_prefix(leader->schema), number), suffix,
		has_indexes ? FILE_INDEX_SUFFIX : NULL);
}

void
expect_changelog_series(FileMaker *leader, Bytes partition, int64 bucket, uint32 number)
{
	const char *prefix = option_string(leader->schema, OPTION_CHANGELOG_FILE_PREFIX);

	staged_files_expect(leader->staged, series_origin(leader, partition, bucket, prefix, number),
						DATA_FILE_SUFFIX, NULL);
}

void
expect_index_series(FileMaker *leader, Bytes partition, int64 bucket, uint32 number)
{
	IndexEntry prefix = {.provenance.origin = leader->schema->origin,
						 .partition = partition,
						 .bucket = bucket,
						 .name = psprintf("index-%s-", series_uuid(leader->uuid, number))};

	CHECK_FOR_INTERRUPTS();
	staged_files_expect(leader->staged, index_file_origin(leader->table, leader->schema, &prefix),
						"", NULL);
}

const ManifestEntry *
adopt_worker_file(FileMaker *leader, Cursor *output)
{
	const ManifestEntry *entry = entry_decode(output);
	const Origin *file = data_file_origin(leader->table, leader->schema, entry);

	staged_files_add(leader->staged, file->path);
	array_each(name, entry->file.extra_files)
		staged_files_add(leader->staged, extra_file_origin(entry, file, name)->path);
	return entry;
}

const IndexEntry *
adopt_worker_index(FileMaker *leader, Cursor *output)
{
	const IndexEntry *index = index_entry_decode(output);

	staged_files_add(leader->staged, index_file_origin(leader->table, leader->schema, index)->path);
	return index;
}

void
report_worker_files(EntryArray entries, StringInfo output)
{
	append_zigzag(output, entries.count);
	array_each(entry, entries)
		avro_encode(&manifest_entry_record, entry, output);
}

void
adopt_worker_files(FileMaker *leader, Cursor *output, EntryArray *entries)
{
	for (int64 left = cursor_zigzag(output); left > 0; left--)
		array_push(*entries, adopt_worker_file(leader, output));
}
