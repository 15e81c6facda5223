/*
 * A record is a big-endian size, then a magic number and a bitmap, then their big-endian CRC-32.
 *
 * The manifest's length is that size for a 32-bit bitmap (Java's BitmapDeletionVector), but the
 * whole record's for a 64-bit one (Bitmap64DeletionVector).
 */
#include "table/manifest/deletion_vector.h"

#include "format/checksum.h"
#include "table/schema/options.h"

#define FILE_VERSION 1
#define FRAME_SIZE 8 /* the size and the checksum */

/* Both as they read in big-endian order, though Java writes the second in little-endian. */
#define NARROW_MAGIC 0x5E43F2D0
#define WIDE_MAGIC 0xD1D33964

struct DeletionVectorWriter
{
	MemoryContext context;
	FileMaker *maker;
	Bytes partition;
	int64 bucket;
	BitmapFormat format;
	int64 target_size;
	IndexEntryArray *entries;
	IndexEntry *open; /* NULL between files */
	OutputFile *file;
};

Map *
partition_deletion_vectors(const PartitionState *partition)
{
	Map *places = map_create();

	array_each(index, partition->indexes)
	{
		if (strcmp(index->type, DELETION_VECTOR_INDEX) != 0)
			continue;
		CHECK_FOR_INTERRUPTS();
		array_each(range, index->ranges)
		{
			DeletionVectorPlace *place = palloc(sizeof(DeletionVectorPlace));

			if (map_get(places, bytes_of_string(range->data_file)) != NULL)
				fail_damaged(index->provenance.origin, "it has two deletion vectors for \"%s\"",
							 range->data_file);
			*place = (DeletionVectorPlace){index, range};
			map_put(places, bytes_of_string(range->data_file), place);
		}
	}
	return places;
}

Bytes
deletion_vector_read_record(InputFile *index_file, const DeletionVectorRange *range)
{
	const Origin *origin = input_origin(index_file);
	Scratch scratch;
	Cursor cursor;
	Bytes record;
	int64 size;
	uint32 magic;

	scratch_init(&scratch);
	cursor = cursor_over(input_read(index_file, range->offset, FRAME_SIZE, &scratch), origin);
	size = cursor_be32(&cursor);
	magic = cursor_be32(&cursor);
	if ((magic != NARROW_MAGIC && magic != WIDE_MAGIC) ||
		range->length != size + (magic == WIDE_MAGIC ? FRAME_SIZE : 0))
		fail_damaged(origin, "the deletion vector of \"%s\" is not where its manifest says",
					 range->data_file);

	record = input_read(index_file, range->offset, size + FRAME_SIZE, &scratch);
	cursor = cursor_over(record, origin);
	cursor_be32(&cursor);
	if (!checksum_holds(cursor_take(&cursor, size),
						pg_bswap32(load_le32(record.data + record.size - sizeof(uint32)))))
		fail_damaged(origin, "the deletion vector of \"%s\" fails its checksum", range->data_file);
	return record;
}

Bitmap *
deletion_vector_decode(Bytes record, int64 row_count, const Origin *origin)
{
	Cursor frame = cursor_over(record, origin);
	Cursor body = cursor_split(&frame, cursor_be32(&frame));
	BitmapFormat format = cursor_be32(&body) == WIDE_MAGIC ? BITMAP_WIDE : BITMAP_NARROW;

	return bitmap_read(&body, format, row_count);
}

/* The bytes to fetch. For a 64-bit bitmap they are a few more than the record. */
static FileRange
extent_of(const DeletionVectorRange *range)
{
	return (FileRange){range->offset, Min(range->length, PG_INT32_MAX) + FRAME_SIZE};
}

void
deletion_vector_prefetch(const Table *table, const TableSchema *schema, DeletionVectorPlace place)
{
	storage_prefetch_part(table->catalog.storage, index_file_origin(table, schema, place.index),
						  extent_of(place.range));
}

Bitmap *
deletion_vector_read(const Table *table, const TableSchema *schema, DeletionVectorPlace place,
					 int64 row_count)
{
	const Origin *origin = index_file_origin(table, schema, place.index);
	InputFile *file = input_open_part(table->catalog.storage, origin, extent_of(place.range));

	return deletion_vector_decode(deletion_vector_read_record(file, place.range), row_count,
								  origin);
}

DeletionVectorWriter *
deletion_vector_writer_create(FileMaker *maker, Bytes partition, int64 bucket,
							  IndexEntryArray *entries)
{
	DeletionVectorWriter *writer = palloc(sizeof(DeletionVectorWriter));

	*writer = (DeletionVectorWriter){
		.context = CurrentMemoryContext,
		.maker = maker,
		.partition = partition,
		.bucket = bucket,
		.entries = entries,
		.format = option_boolean(maker->schema, OPTION_DELETION_VECTORS_BITMAP64) ? BITMAP_WIDE
																				  : BITMAP_NARROW,
		.target_size = option_size(maker->schema, OPTION_DELETION_VECTOR_INDEX_FILE_TARGET_SIZE)};

	/* Java keeps one index file for each bucket (IndexManifestFileHandler). */
	if (maker->schema->bucket_mode != BUCKETS_UNAWARE)
		writer->target_size = PG_INT64_MAX;

	/* Offsets have 32 bits, and one record can take up to 1 GB. */
	writer->target_size = Min(writer->target_size, (int64) MaxAllocSize);
	return writer;
}

static void
start_file(DeletionVectorWriter *writer)
{
	static const uint8 version = FILE_VERSION;
	FileMaker *maker = writer->maker;

	writer->open = palloc(sizeof(IndexEntry));
	*writer->open = (IndexEntry){.provenance.origin = maker->schema->origin,
								 .version = INDEX_MANIFEST_VERSION,
								 .kind = ENTRY_ADD,
								 .partition = writer->partition,
								 .bucket = writer->bucket,
								 .type = DELETION_VECTOR_INDEX,
								 .name = file_maker_name(maker, "index-", "")};
	writer->file =
		file_maker_open(maker, index_file_origin(maker->table, maker->schema, writer->open));
	output_append(writer->file, bytes_of(&version, 1));
}

void
deletion_vector_writer_finish(DeletionVectorWriter *writer)
{
	if (writer->open == NULL)
		return;
	output_finish(writer->file);
	writer->open->size = output_size(writer->file);
	writer->open->row_count = writer->open->ranges.count;
	array_push(*writer->entries, writer->open);
	writer->open = NULL;
}

void
deletion_vector_writer_copy(DeletionVectorWriter *writer, const DeletionVectorRange *range,
							Bytes record)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	DeletionVectorRange *placed = palloc(sizeof(DeletionVectorRange));

	if (writer->open == NULL)
		start_file(writer);
	*placed = *range;
	placed->offset = output_size(writer->file);
	output_append(writer->file, record);
	array_push(writer->open->ranges, placed);
	if (output_size(writer->file) > writer->target_size)
		deletion_vector_writer_finish(writer);
	MemoryContextSwitchTo(caller);
}

void
deletion_vector_writer_add(DeletionVectorWriter *writer, const char *data_file,
						   const Bitmap *positions)
{
	DeletionVectorRange range = {.data_file = data_file, .cardinality = bitmap_count(positions)};
	StringInfo body = makeStringInfo();
	StringInfo record = makeStringInfo();

	if (writer->format == BITMAP_NARROW &&
		bitmap_count_range(positions, 0, (int64) PG_INT32_MAX + 1) != range.cardinality)
		fail_unsupported("delete from", writer->maker->table->name,
						 "a data file of over 2^31 rows without deletion-vectors.bitmap64");
	append_be32(body, writer->format == BITMAP_WIDE ? WIDE_MAGIC : NARROW_MAGIC);
	bitmap_write(positions, writer->format, body);

	append_be32(record, body->len);
	append_bytes(record, body->data, body->len);
	append_be32(record, checksum_crc32(bytes_of_buffer(body)));
	range.length = writer->format == BITMAP_WIDE ? record->len : body->len;
	deletion_vector_writer_copy(writer, &range, bytes_of_buffer(record));
}
