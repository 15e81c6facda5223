/* A manifest, a manifest list or an index manifest, in Avro or ORC. */
#include "fuzz.h"

#include "table/manifest/manifest_reader.h"

static Table table;

const Origin *
table_file(const Table *table, const char *base, const char *folder, const char *name)
{
	return &fuzzed_origin;
}

/* The real one would bring the rest of storage/ with it. */
bool
is_plain_file_name(const char *name)
{
	return *name != '\0' && strchr(name, '/') == NULL;
}

static void
read_entries(void)
{
	ManifestReader *reader =
		manifest_open(&table, &(ManifestMeta){.name = "", .size = NULL_INTEGER, .added_count = 2});
	StringInfo out = makeStringInfo();

	while (manifest_next(reader) != NULL)
	{
		const ManifestEntry *entry = manifest_keep(reader);

		entry_identity(entry, out);
		avro_encode(&manifest_entry_record, entry, out);
	}
}

static void
read_list(void)
{
	ManifestMetaArray list = manifest_list_read(&table, (ManifestListName){"", NULL_INTEGER});

	array_each(manifest, list)
		avro_encode(&manifest_meta_record, manifest, makeStringInfo());
}

static void
read_index(void)
{
	IndexEntryArray entries =
		snapshot_index_entries(&table, &(TableSnapshot){.index_manifest = ""});

	array_each(entry, entries)
		avro_encode(&index_entry_record, entry, makeStringInfo());
}

static bool
mentions(Bytes input, const char *field)
{
	return memmem(input.data, input.size, field, strlen(field)) != NULL;
}

void
fuzz_target(Bytes input)
{
	table.catalog.writer_zone = zone_find("UTC");
	fuzzed_file(input);
	if (mentions(input, "_NUM_ADDED_FILES"))
		read_list();
	else if (mentions(input, "_INDEX_TYPE"))
		read_index();
	else
		read_entries();
}
