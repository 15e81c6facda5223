#include "write/file/bucket_target.h"

#include "table/schema/options.h"

/* Java's default for compaction.small-file-ratio. */
#define SMALL_FILE_PERCENT 70

const char *
data_file_prefix(const TableSchema *schema)
{
	return option_string(schema, OPTION_DATA_FILE_PREFIX);
}

/* The default depends on the kind of table (CoreOptions.targetFileSize). */
int64
data_file_target_size(const TableSchema *schema)
{
	if (option_is_set(schema, OPTION_TARGET_FILE_SIZE))
		return option_size(schema, OPTION_TARGET_FILE_SIZE);
	return INT64CONST(1024) * 1024 * (schema_has_primary_key(schema) ? 128 : 256);
}

bool
data_file_is_small(const TableSchema *schema, int64 bytes)
{
	return (int128) bytes * 100 < (int128) data_file_target_size(schema) * SMALL_FILE_PERCENT;
}

ManifestEntry *
bucket_entry_create(FileMaker *maker, const BucketTarget *target, const char *suffix)
{
	ManifestEntry *entry = entry_create(maker->schema->origin);

	entry->partition = target->partition;
	entry->bucket = target->bucket;
	entry->total_buckets = target->total_buckets;
	entry->file.name = file_maker_name(maker, target->name_prefix, suffix);
	entry->file.schema_id = maker->schema->id;
	entry->file.level = target->level;
	entry->file.source = target->source;
	return entry;
}
