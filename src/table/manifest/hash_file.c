#include "table/manifest/hash_file.h"

#define HASH_SIZE ((int64) sizeof(uint32))
#define BLOCK_HASHES 16384

struct HashFileWriter
{
	MemoryContext context; /* of all but the entry */
	IndexEntry *entry;
	OutputFile *file;
	uint32 block[BLOCK_HASHES];
	int count;
};

static void
require_sound_entry(const IndexEntry *entry)
{
	if (entry->bucket < 0 || entry->bucket > LAST_DYNAMIC_BUCKET)
		fail_damaged(entry->provenance.origin,
					 "the hash index file \"%s\" is for bucket " INT64_FORMAT, entry->name,
					 entry->bucket);
	if (entry->size < 0 || entry->size % HASH_SIZE != 0 ||
		entry->size / HASH_SIZE != entry->row_count || entry->row_count > PG_UINT32_MAX)
		fail_damaged(entry->provenance.origin,
					 "the hash index file \"%s\" cannot have " INT64_FORMAT
					 " hashes in " INT64_FORMAT " bytes",
					 entry->name, entry->row_count, entry->size);
}

IndexEntryArray
partition_hash_files(const PartitionState *partition)
{
	IndexEntryArray by_bucket = {0};

	array_each(entry, partition->indexes)
	{
		if (strcmp(entry->type, HASH_INDEX) != 0)
			continue;
		require_sound_entry(entry);
		while (by_bucket.count <= entry->bucket)
			array_push(by_bucket, NULL);
		if (by_bucket.items[entry->bucket] != NULL)
			fail_damaged(entry->provenance.origin,
						 "it has two hash index files for bucket " INT64_FORMAT, entry->bucket);
		by_bucket.items[entry->bucket] = entry;
	}
	return by_bucket;
}

static InputFile *
open_hash_file(const Table *table, const TableSchema *schema, const IndexEntry *entry)
{
	return input_open_sized(table->catalog.storage, index_file_origin(table, schema, entry),
							entry->size);
}

void
hash_file_verify(const Table *table, const TableSchema *schema, const IndexEntry *entry)
{
	MemoryContext context = context_create("Paimon hash index file");
	MemoryContext caller = MemoryContextSwitchTo(context);

	(void) open_hash_file(table, schema, entry);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

void
hash_file_visit(const Table *table, const TableSchema *schema, const IndexEntry *entry,
				HashVisitor visit, void *argument)
{
	MemoryContext context = context_create("Paimon hash index file");
	MemoryContext caller = MemoryContextSwitchTo(context);
	InputFile *file = open_hash_file(table, schema, entry);
	uint32 *hashes = palloc(BLOCK_HASHES * HASH_SIZE);

	if (entry->size > 0)
		input_expect(file, hashes, &(FileRange){0, entry->size}, 1);
	for (int64 done = 0; done < entry->row_count; done += BLOCK_HASHES)
	{
		int count = (int) Min(entry->row_count - done, BLOCK_HASHES);
		Bytes block = input_read(file, done * HASH_SIZE, count * HASH_SIZE, input_scratch(file));

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < count; i++)
			hashes[i] = pg_bswap32(load_le32(block.data + i * HASH_SIZE));
		MemoryContextSwitchTo(caller);
		visit(argument, (int) entry->bucket, hashes, count);
		MemoryContextSwitchTo(context);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

HashFileWriter *
hash_file_create(FileMaker *maker, Bytes partition, int bucket)
{
	IndexEntry *entry = palloc(sizeof(IndexEntry));
	MemoryContext context = context_create("Paimon hash index file");
	HashFileWriter *writer = MemoryContextAlloc(context, sizeof(HashFileWriter));
	MemoryContext caller;

	*entry = (IndexEntry){.provenance.origin = maker->schema->origin,
						  .version = INDEX_MANIFEST_VERSION,
						  .kind = ENTRY_ADD,
						  .partition = partition,
						  .bucket = bucket,
						  .type = HASH_INDEX,
						  .name = file_maker_name(maker, "index-", "")};
	caller = MemoryContextSwitchTo(context);
	writer->context = context;
	writer->entry = entry;
	writer->file = file_maker_open(maker, index_file_origin(maker->table, maker->schema, entry));
	writer->count = 0;
	MemoryContextSwitchTo(caller);
	return writer;
}

static void
write_block(HashFileWriter *writer)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);

	CHECK_FOR_INTERRUPTS();
	output_append(writer->file, bytes_of(writer->block, writer->count * HASH_SIZE));
	writer->count = 0;
	MemoryContextSwitchTo(caller);
}

void
hash_file_append(void *argument, int bucket, const uint32 *hashes, int count)
{
	HashFileWriter *writer = argument;

	for (int i = 0; i < count; i++)
	{
		if (writer->count == BLOCK_HASHES)
			write_block(writer);
		writer->block[writer->count++] = pg_bswap32(hashes[i]);
	}
}

const IndexEntry *
hash_file_finish(HashFileWriter *writer)
{
	IndexEntry *entry = writer->entry;

	write_block(writer);
	output_finish(writer->file);
	entry->size = output_size(writer->file);
	entry->row_count = entry->size / HASH_SIZE;
	MemoryContextDelete(writer->context);
	return entry;
}
