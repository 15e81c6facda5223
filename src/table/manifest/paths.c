#include "table/manifest/paths.h"

#include "table/schema/options.h"
#include "table/value/binary_row.h"
#include "table/value/value_text.h"

FileMaker *
file_maker_create(Table *table, const TableSchema *schema, StagedFiles *staged)
{
	FileMaker *maker = palloc(sizeof(FileMaker));

	*maker = (FileMaker){table, schema, staged, random_uuid(), 0};
	return maker;
}

const char *
file_maker_name(FileMaker *maker, const char *prefix, const char *suffix)
{
	return psprintf("%s%s-%d%s", prefix, maker->uuid, maker->counter++, suffix);
}

OutputFile *
file_maker_open(FileMaker *maker, const Origin *origin)
{
	return output_create(maker->table->catalog.storage, origin, maker->staged);
}

const char *
default_partition_name(const TableSchema *schema)
{
	return option_verbatim(schema, OPTION_PARTITION_DEFAULT_NAME);
}

/* As Java's PartitionPathUtils. */
static void
append_escaped(StringInfo path, Bytes text)
{
	for (size_t i = 0; i < text.size; i++)
	{
		uint8 c = text.data[i];

		if (c < 0x20 || c == 0x7F || strchr("\"#%'*/:=?\\{}[]^", c) != NULL)
			appendStringInfo(path, "%%%02X", c);
		else
			append_byte(path, c);
	}
}

const char *
partition_folder_prefix(const Field *key)
{
	StringInfo prefix = makeStringInfo();

	append_escaped(prefix, bytes_of_string(key->name));
	appendStringInfoChar(prefix, '=');
	return prefix->data;
}

Bytes
partition_value_name(const Table *table, const TableSchema *schema, Bytes partition, int position,
					 const Origin *source)
{
	const Field *key = schema->partition_keys.items[position];
	Value value = binary_row_value(partition, position, &key->type, source);
	bool legacy = option_boolean(schema, OPTION_PARTITION_LEGACY_NAME);
	Bytes text = {0};

	/* Java would print the byte array's identity hash code, which nobody can work out again. */
	if (legacy && !value.is_null && key->type.layout == LAYOUT_BYTES && !type_is_string(&key->type))
		fail_unsupported("use", table->name,
						 "the binary partition column \"%s\" without partition.legacy-name=false",
						 key->name);
	if (!value.is_null)
		text = value_text(&value, &key->type, legacy ? TEXT_INTERNAL : TEXT_CAST,
						  table->catalog.writer_zone);
	return text_is_blank(text) ? bytes_of_string(default_partition_name(schema)) : text;
}

/* Relative to the table's root. */
static const char *
bucket_folder(const Table *table, const TableSchema *schema, Bytes partition, int64 bucket,
			  const Origin *source)
{
	const char *data_folder = option_string(schema, OPTION_DATA_FILE_PATH_DIRECTORY);
	StringInfoData path;
	const char *result;

	initStringInfo(&path);
	if (data_folder != NULL)
	{
		if (data_folder[0] == '/' || strchr(data_folder, ':') != NULL ||
			strstr(data_folder, "..") != NULL)
			fail_unsupported("use", table->name,
							 "a data-file.path-directory outside the table's folder");
		appendStringInfo(&path, "%s/", data_folder);
	}
	for (int i = 0; i < schema->partition_keys.count; i++)
	{
		append_escaped(&path, bytes_of_string(schema->partition_keys.items[i]->name));
		appendStringInfoChar(&path, '=');
		append_escaped(&path, partition_value_name(table, schema, partition, i, source));
		appendStringInfoChar(&path, '/');
	}
	result = bucket == POSTPONED_BUCKET ? psprintf("%sbucket-postpone", path.data)
										: psprintf("%sbucket-" INT64_FORMAT, path.data, bucket);
	pfree(path.data);
	return result;
}

static const Origin *
external_origin(const Table *table, const char *location)
{
	const char *path = location_path(location);

	/* The rest of a URI may hold credentials. */
	if (path == NULL)
		fail_unsupported("read", table->name, "an external file with the scheme \"%.*s\"",
						 (int) strcspn(location, ":/"), location);
	return origin_create(table->name, path);
}

const Origin *
data_file_origin(const Table *table, const TableSchema *schema, const ManifestEntry *entry)
{
	if (entry->file.external_path != NULL)
		return external_origin(table, entry->file.external_path);
	return table_file(
		table, table->root,
		bucket_folder(table, schema, entry->partition, entry->bucket, entry->provenance.origin),
		entry->file.name);
}

const Origin *
extra_file_origin(const ManifestEntry *entry, const Origin *data_file, const char *name)
{
	int folder_length = (int) (strrchr(data_file->path, '/') - data_file->path);

	if (!is_plain_file_name(name))
		fail_damaged(entry->provenance.origin, "\"%s\" is not the name of a file", name);
	return origin_create(data_file->table,
						 psprintf("%.*s/%s", folder_length, data_file->path, name));
}

const Origin *
index_file_origin(const Table *table, const TableSchema *schema, const IndexEntry *entry)
{
	const char *folder = "index";

	if (entry->external_path != NULL)
		return external_origin(table, entry->external_path);
	if (entry->global_index == NULL && option_boolean(schema, OPTION_INDEX_FILE_IN_DATA_FILE_DIR))
		folder =
			bucket_folder(table, schema, entry->partition, entry->bucket, entry->provenance.origin);
	return table_file(table, table->root, folder, entry->name);
}
