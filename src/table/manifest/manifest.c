#include "table/manifest/manifest.h"

#define REQUIRED(type, member, field_name, avro_kind)                                              \
	{                                                                                              \
		.name = (field_name), .offset = offsetof(type, member), .kind = (avro_kind)                \
	}
#define OPTIONAL(type, member, field_name, avro_kind)                                              \
	{                                                                                              \
		.name = (field_name), .offset = offsetof(type, member), .kind = (avro_kind),               \
		.nullable = true                                                                           \
	}
#define TINY(type, member, field_name, is_nullable)                                                \
	{                                                                                              \
		.name = (field_name), .offset = offsetof(type, member), .kind = AVRO_INT,                  \
		.nullable = (is_nullable), .is_tiny = true                                                 \
	}
#define NESTED(type, member, field_name, is_nullable, nested)                                      \
	{                                                                                              \
		.name = (field_name), .offset = offsetof(type, member), .kind = AVRO_RECORD,               \
		.nullable = (is_nullable), .record = &(nested)                                             \
	}
#define LIST(type, member, field_name, is_nullable, item_field)                                    \
	{                                                                                              \
		.name = (field_name), .offset = offsetof(type, member), .kind = AVRO_ARRAY,                \
		.nullable = (is_nullable), .item = &(item_field)                                           \
	}
#define RECORD(type, fields)                                                                       \
	{                                                                                              \
		sizeof(type), fields, lengthof(fields)                                                     \
	}

static const AvroField string_item = {.name = "item", .kind = AVRO_STRING};
static const AvroField int_item = {.name = "item", .kind = AVRO_INT};
static const AvroField long_item = {.name = "item", .kind = AVRO_LONG};
static const AvroField optional_long_item = {.name = "item", .kind = AVRO_LONG, .nullable = true};

static const AvroField stats_fields[] = {
	REQUIRED(RowStats, min, "_MIN_VALUES", AVRO_BYTES),
	REQUIRED(RowStats, max, "_MAX_VALUES", AVRO_BYTES),
	LIST(RowStats, null_counts, "_NULL_COUNTS", true, optional_long_item),
};
static const AvroRecord stats_record = RECORD(RowStats, stats_fields);

static const AvroField meta_fields[] = {
	REQUIRED(ManifestMeta, version, "_VERSION", AVRO_INT),
	REQUIRED(ManifestMeta, name, "_FILE_NAME", AVRO_STRING),
	REQUIRED(ManifestMeta, size, "_FILE_SIZE", AVRO_LONG),
	REQUIRED(ManifestMeta, added_count, "_NUM_ADDED_FILES", AVRO_LONG),
	REQUIRED(ManifestMeta, deleted_count, "_NUM_DELETED_FILES", AVRO_LONG),
	NESTED(ManifestMeta, partition_stats, "_PARTITION_STATS", false, stats_record),
	REQUIRED(ManifestMeta, schema_id, "_SCHEMA_ID", AVRO_LONG),
	OPTIONAL(ManifestMeta, min_bucket, "_MIN_BUCKET", AVRO_INT),
	OPTIONAL(ManifestMeta, max_bucket, "_MAX_BUCKET", AVRO_INT),
	OPTIONAL(ManifestMeta, min_level, "_MIN_LEVEL", AVRO_INT),
	OPTIONAL(ManifestMeta, max_level, "_MAX_LEVEL", AVRO_INT),
	OPTIONAL(ManifestMeta, min_row_id, "_MIN_ROW_ID", AVRO_LONG),
	OPTIONAL(ManifestMeta, max_row_id, "_MAX_ROW_ID", AVRO_LONG),
	OPTIONAL(ManifestMeta, total_buckets, "_TOTAL_BUCKETS", AVRO_INT),
	LIST(ManifestMeta, extra_files, "_EXTRA_FILES", true, string_item),
};
const AvroRecord manifest_meta_record = RECORD(ManifestMeta, meta_fields);

static const AvroField file_fields[] = {
	REQUIRED(DataFile, name, "_FILE_NAME", AVRO_STRING),
	REQUIRED(DataFile, size, "_FILE_SIZE", AVRO_LONG),
	REQUIRED(DataFile, row_count, "_ROW_COUNT", AVRO_LONG),
	REQUIRED(DataFile, min_key, "_MIN_KEY", AVRO_BYTES),
	REQUIRED(DataFile, max_key, "_MAX_KEY", AVRO_BYTES),
	NESTED(DataFile, key_stats, "_KEY_STATS", false, stats_record),
	NESTED(DataFile, value_stats, "_VALUE_STATS", false, stats_record),
	REQUIRED(DataFile, min_sequence, "_MIN_SEQUENCE_NUMBER", AVRO_LONG),
	REQUIRED(DataFile, max_sequence, "_MAX_SEQUENCE_NUMBER", AVRO_LONG),
	REQUIRED(DataFile, schema_id, "_SCHEMA_ID", AVRO_LONG),
	REQUIRED(DataFile, level, "_LEVEL", AVRO_INT),
	LIST(DataFile, extra_files, "_EXTRA_FILES", false, string_item),
	{.name = "_CREATION_TIME",
	 .offset = offsetof(DataFile, creation_time),
	 .kind = AVRO_LONG,
	 .nullable = true,
	 .logical_type = "timestamp-millis"},
	OPTIONAL(DataFile, retraction_count, "_DELETE_ROW_COUNT", AVRO_LONG),
	OPTIONAL(DataFile, embedded_index, "_EMBEDDED_FILE_INDEX", AVRO_BYTES),
	TINY(DataFile, source, "_FILE_SOURCE", true),
	LIST(DataFile, value_stats_columns, "_VALUE_STATS_COLS", true, string_item),
	OPTIONAL(DataFile, external_path, "_EXTERNAL_PATH", AVRO_STRING),
	OPTIONAL(DataFile, first_row_id, "_FIRST_ROW_ID", AVRO_LONG),
	LIST(DataFile, write_columns, "_WRITE_COLS", true, string_item),
	LIST(DataFile, write_column_sequences, "_WRITE_COLS_SEQUENCES", true, long_item),
};
static const AvroRecord file_record = RECORD(DataFile, file_fields);

static const AvroField entry_fields[] = {
	REQUIRED(ManifestEntry, version, "_VERSION", AVRO_INT),
	TINY(ManifestEntry, kind, "_KIND", false),
	REQUIRED(ManifestEntry, partition, "_PARTITION", AVRO_BYTES),
	REQUIRED(ManifestEntry, bucket, "_BUCKET", AVRO_INT),
	REQUIRED(ManifestEntry, total_buckets, "_TOTAL_BUCKETS", AVRO_INT),
	NESTED(ManifestEntry, file, "_FILE", false, file_record),
};
const AvroRecord manifest_entry_record = RECORD(ManifestEntry, entry_fields);

static const AvroField range_fields[] = {
	REQUIRED(DeletionVectorRange, data_file, "f0", AVRO_STRING),
	REQUIRED(DeletionVectorRange, offset, "f1", AVRO_INT),
	REQUIRED(DeletionVectorRange, length, "f2", AVRO_INT),
	OPTIONAL(DeletionVectorRange, cardinality, "_CARDINALITY", AVRO_LONG),
};
static const AvroRecord range_record = RECORD(DeletionVectorRange, range_fields);
static const AvroField range_item = {
	.name = "item", .kind = AVRO_RECORD, .nullable = true, .record = &range_record};

static const AvroField global_index_fields[] = {
	REQUIRED(GlobalIndex, first_row_id, "_ROW_RANGE_START", AVRO_LONG),
	REQUIRED(GlobalIndex, last_row_id, "_ROW_RANGE_END", AVRO_LONG),
	REQUIRED(GlobalIndex, field_id, "_INDEX_FIELD_ID", AVRO_INT),
	LIST(GlobalIndex, extra_field_ids, "_EXTRA_FIELD_IDS", true, int_item),
	OPTIONAL(GlobalIndex, index_meta, "_INDEX_META", AVRO_BYTES),
	OPTIONAL(GlobalIndex, source_meta, "_SOURCE_META", AVRO_BYTES),
};
static const AvroRecord global_index_record = RECORD(GlobalIndex, global_index_fields);

static const AvroField index_fields[] = {
	REQUIRED(IndexEntry, version, "_VERSION", AVRO_INT),
	TINY(IndexEntry, kind, "_KIND", false),
	REQUIRED(IndexEntry, partition, "_PARTITION", AVRO_BYTES),
	REQUIRED(IndexEntry, bucket, "_BUCKET", AVRO_INT),
	REQUIRED(IndexEntry, type, "_INDEX_TYPE", AVRO_STRING),
	REQUIRED(IndexEntry, name, "_FILE_NAME", AVRO_STRING),
	REQUIRED(IndexEntry, size, "_FILE_SIZE", AVRO_LONG),
	REQUIRED(IndexEntry, row_count, "_ROW_COUNT", AVRO_LONG),
	LIST(IndexEntry, ranges, "_DELETIONS_VECTORS_RANGES", true, range_item),
	OPTIONAL(IndexEntry, external_path, "_EXTERNAL_PATH", AVRO_STRING),
	NESTED(IndexEntry, global_index, "_GLOBAL_INDEX", true, global_index_record),
};
const AvroRecord index_entry_record = RECORD(IndexEntry, index_fields);

/* A binary row of no fields: the count, and one word of header. */
static Bytes
empty_row(void)
{
	static const uint8 no_fields[12];

	return bytes_of(no_fields, sizeof(no_fields));
}

RowStats
empty_row_stats(void)
{
	return (RowStats){empty_row(), empty_row(), EMPTY_ARRAY};
}

ManifestEntry *
entry_create(const Origin *origin)
{
	ManifestEntry *entry = palloc(sizeof(ManifestEntry));

	*entry = (ManifestEntry){.provenance.origin = origin,
							 .version = MANIFEST_VERSION,
							 .kind = ENTRY_ADD,
							 .partition = empty_row()};
	entry->file = (DataFile){.min_key = empty_row(),
							 .max_key = empty_row(),
							 .key_stats = empty_row_stats(),
							 .value_stats = empty_row_stats(),
							 .source = SOURCE_APPEND,
							 .first_row_id = NULL_INTEGER};
	return entry;
}

ManifestEntry *
entry_copy(const ManifestEntry *entry)
{
	return memcpy(palloc(sizeof(ManifestEntry)), entry, sizeof(ManifestEntry));
}

Bytes
entry_identity(const ManifestEntry *entry, StringInfo out)
{
	const DataFile *file = &entry->file;

	resetStringInfo(out);
	append_sized(out, entry->partition);
	append_zigzag(out, entry->bucket);
	append_zigzag(out, file->level);
	append_sized(out, bytes_of_string(file->name));
	append_sized(out, bytes_of_string(file->external_path != NULL ? file->external_path : ""));
	append_sized(out, file->embedded_index);
	array_each(name, file->extra_files)
		append_sized(out, bytes_of_string(name));
	return bytes_of_buffer(out);
}

Map *
entries_by_name(EntryArray entries)
{
	Map *map = map_create();

	array_each(entry, entries)
		map_put(map, bytes_of_string(entry->file.name), entry);
	return map;
}

Map *
entries_by_identity(EntryArray entries)
{
	Map *map = map_create();
	StringInfo identity = makeStringInfo();

	array_each(entry, entries)
		map_put(map, bytes_copy(entry_identity(entry, identity)), entry);
	return map;
}

EntryArray
entries_without(EntryArray entries, EntryArray others)
{
	MemoryContext scratch;
	MemoryContext caller;
	Map *excepted;
	StringInfo identity;
	EntryArray rest = {0};

	if (entries.count == 0 || others.count == 0)
	{
		array_push_all(rest, entries);
		return rest;
	}
	scratch = context_create("Paimon entries");
	caller = MemoryContextSwitchTo(scratch);
	excepted = entries_by_identity(others);
	identity = makeStringInfo();
	MemoryContextSwitchTo(caller);
	array_each(entry, entries)
		if (map_get(excepted, entry_identity(entry, identity)) == NULL)
			array_push(rest, entry);
	MemoryContextDelete(scratch);
	return rest;
}

bool
file_is_blob(const DataFile *file)
{
	return string_ends_with(file->name, ".blob") || string_ends_with(file->name, ".video");
}

bool
file_is_normal(const DataFile *file)
{
	return !file_is_blob(file) && strstr(file->name, ".vector.") == NULL;
}

/* We wrote these bytes ourselves, so one decoder serves for the life of the process. */
static void *
decode_own(const AvroRecord *type, const AvroDecoder **decoder, Cursor *cursor)
{
	Provenance *record = palloc0(type->size);

	if (*decoder == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

		*decoder = avro_decoder_create(avro_schema_parse(avro_schema_text(type), cursor->origin),
									   type, cursor->origin);
		MemoryContextSwitchTo(caller);
	}
	avro_decode(*decoder, cursor, record);
	record->origin = cursor->origin;
	return record;
}

ManifestEntry *
entry_decode(Cursor *cursor)
{
	static const AvroDecoder *decoder;

	return decode_own(&manifest_entry_record, &decoder, cursor);
}

IndexEntry *
index_entry_decode(Cursor *cursor)
{
	static const AvroDecoder *decoder;

	return decode_own(&index_entry_record, &decoder, cursor);
}
