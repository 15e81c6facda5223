/* What can be said of a partition whose files are known. partition_reader.c finds the files. */
#include "table/manifest/partition.h"

#include "base/secrecy.h"
#include "table/schema/options.h"
#include "table/value/binary_row.h"
#include "table/value/value_text.h"

PartitionState *
partition_create(const TableSchema *schema, Bytes row, const Origin *source)
{
	PartitionState *partition = palloc0(sizeof(PartitionState));

	partition->row = bytes_copy(row);
	partition->values = binary_row_values(partition->row, schema->partition_keys, source);
	partition->last_update = NULL_INTEGER;
	return partition;
}

PartitionState *
partitions_provide(PartitionSet *set, const TableSchema *schema, Bytes row, const Origin *source)
{
	PartitionState *partition = map_get(set->by_row, row);

	if (partition == NULL)
	{
		partition = partition_create(schema, row, source);
		map_put(set->by_row, partition->row, partition);
		array_push(set->all, partition);
	}
	return partition;
}

static int
compare_partitions(const void *a, const void *b, void *argument)
{
	const TableSchema *schema = argument;
	const PartitionState *left = *(PartitionState *const *) a;
	const PartitionState *right = *(PartitionState *const *) b;

	return values_compare(schema->partition_keys, left->values, right->values);
}

PartitionArray
partitions_with_files(const TableSchema *schema, PartitionSet set)
{
	PartitionArray partitions = {0};

	array_each(partition, set.all)
		if (partition->files.count > 0)
			array_push(partitions, partition);
	array_sort(partitions, compare_partitions, unconstify(TableSchema *, schema));
	return partitions;
}

int
partition_bucket_count(const PartitionState *partition)
{
	int count = NO_BUCKET_COUNT;

	array_each(entry, partition->files)
	{
		if (entry->bucket < 0 || entry->total_buckets <= 0)
			continue;
		if (count != NO_BUCKET_COUNT && count != entry->total_buckets)
			return MIXED_BUCKET_COUNTS;
		count = (int) entry->total_buckets;
	}
	return count;
}

bool
awaits_changelog(const TableSchema *schema, const PartitionState *partition)
{
	int64 done_level = option_is(schema, OPTION_CHANGELOG_PRODUCER, "lookup") ? 1
					   : option_is(schema, OPTION_CHANGELOG_PRODUCER, "full-compaction")
						   ? top_level(schema)
						   : 0;

	array_each(entry, partition->files)
		if (entry->bucket >= 0 && entry->file.level < done_level)
			return true;
	return false;
}

int64
partition_record_count(const PartitionState *partition)
{
	int64 count = 0;

	array_each(entry, partition->files)
		count += entry->file.row_count;
	return count;
}

PartitionSize
partition_size(const PartitionState *partition)
{
	Map *by_bucket = map_create();
	PartitionSize size = {0};

	array_each(entry, partition->files)
	{
		Bytes bucket = entry_bucket_key(entry);
		int64 *bytes = map_get(by_bucket, bucket);

		if (bytes == NULL)
			map_put(by_bucket, bucket, bytes = palloc0(sizeof(int64)));
		*bytes += entry->file.size;
		size.bytes += entry->file.size;
		if (entry->bucket != POSTPONED_BUCKET)
			size.largest_bucket_bytes = Max(size.largest_bucket_bytes, *bytes);
	}
	return size;
}

/* In quotes, if it could be taken for NULL, for another value, or for more than one. */
static void
append_described(StringInfo text, Bytes value)
{
	const char *plain = pnstrdup((const char *) value.data, value.size);

	if (plain[0] != '\0' && strpbrk(plain, ",=()'") == NULL && strcmp(plain, "NULL") != 0 &&
		strcmp(plain, string_trim(plain)) == 0)
	{
		appendStringInfoString(text, plain);
		return;
	}
	appendStringInfoChar(text, '\'');
	for (; *plain != '\0'; plain++)
	{
		if (*plain == '\'')
			appendStringInfoChar(text, '\'');
		appendStringInfoChar(text, *plain);
	}
	appendStringInfoChar(text, '\'');
}

const char *
partition_describe(const TableSchema *schema, const PartitionState *partition)
{
	StringInfo text = makeStringInfo();

	if (schema->partition_keys.count == 0)
		return "the only partition";
	if (partitions_are_secret)
		return "a partition";
	for (int i = 0; i < schema->partition_keys.count; i++)
	{
		const Field *key = schema->partition_keys.items[i];
		Bytes value;

		appendStringInfo(text, "%s%s=", i == 0 ? "partition (" : ", ", key->name);
		if (partition->values[i].is_null)
		{
			appendStringInfoString(text, "NULL");
			continue;
		}
		value = value_text(&partition->values[i], &key->type, TEXT_CAST, NULL);
		append_described(text, bytes_are_text(value) ? value : bytes_of_string("?"));
	}
	appendStringInfoChar(text, ')');
	return text->data;
}

void
partition_serialize(const PartitionState *partition, StringInfo out)
{
	append_sized(out, partition->row);
	append_zigzag(out, partition->files.count);
	array_each(entry, partition->files)
		avro_encode(&manifest_entry_record, entry, out);
	append_zigzag(out, partition->indexes.count);
	array_each(index, partition->indexes)
		avro_encode(&index_entry_record, index, out);
}

PartitionState *
partition_deserialize(const TableSchema *schema, Cursor *cursor)
{
	PartitionState *partition = partition_create(schema, cursor_sized(cursor), cursor->origin);

	for (int64 left = cursor_zigzag(cursor); left > 0; left--)
		array_push(partition->files, entry_decode(cursor));
	for (int64 left = cursor_zigzag(cursor); left > 0; left--)
		array_push(partition->indexes, index_entry_decode(cursor));
	return partition;
}

FilesByBucket
files_by_bucket(EntryArray files)
{
	FilesByBucket buckets = {.by_number = map_create()};

	array_each(entry, files)
	{
		EntryArray *bucket = map_get(buckets.by_number, entry_bucket_key(entry));

		if (bucket == NULL)
		{
			bucket = palloc0(sizeof(EntryArray));
			array_push(buckets.all, bucket);
			map_put(buckets.by_number, entry_bucket_key(entry), bucket);
		}
		array_push(*bucket, entry);
	}
	return buckets;
}

EntryArray
files_of_bucket(FilesByBucket buckets, int64 bucket)
{
	const EntryArray *files = map_get(buckets.by_number, bytes_of(&bucket, sizeof(bucket)));

	return files != NULL ? *files : (EntryArray){0};
}
