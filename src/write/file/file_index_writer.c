#include "write/file/file_index_writer.h"

#include "base/file_limits.h"
#include "table/schema/file_index_options.h"
#include "table/schema/options.h"
#include "vector/nested.h"

#define MIN_SORT_MEMORY ((size_t) 64 * 1024)
#define MAX_SORT_MEMORY (32 * MEGABYTE)

/* A container's offsets have 31 bits. This leaves room for its head. */
#define MAX_INDEXES_SIZE ((int64) (PG_INT32_MAX - MAX_FOOTER_SIZE))

typedef struct OpenIndex
{
	WantedIndex wanted;
	int column;			  /* among the file's fields */
	BitmapWriter *bitmap; /* one of these two is NULL */
	SpillBuffer *hashes;
	uint8 *bloom_filter; /* while the hashes go into it */
	bool is_left_out;
} OpenIndex;

struct FileIndexWriter
{
	MemoryContext context;
	FileMaker *maker;
	ArrayOf(OpenIndex *) indexes;
	VectorSpace *map_values; /* NULL unless a key of a MAP is indexed */
};

FileIndexWriter *
file_index_writer_create(FileMaker *maker, FieldArray fields, size_t memory_limit, int open_files)
{
	WantedIndexes all = wanted_file_indexes(maker->schema);
	size_t sort_memory = Min(memory_limit / 4, MAX_SORT_MEMORY) / open_files;
	FileIndexWriter *writer = palloc0(sizeof(FileIndexWriter));
	int bitmap_count = 0;

	writer->context = CurrentMemoryContext;
	writer->maker = maker;
	array_each(wanted, all.indexes)
		bitmap_count += wanted.kind == INDEX_BITMAP;
	array_each(wanted, all.indexes)
	{
		OpenIndex *index = palloc(sizeof(OpenIndex));

		*index = (OpenIndex){wanted, fields_find(fields, wanted.field->id)};
		if (index->column < 0)
			continue;
		if (wanted.kind == INDEX_BITMAP)
			index->bitmap =
				bitmap_writer_create(wanted.type, wanted.layout,
									 Max(sort_memory / Max(bitmap_count, 1), MIN_SORT_MEMORY));
		else
			index->hashes = spill_buffer_create();
		if (wanted.map_key != NULL && writer->map_values == NULL)
			writer->map_values = palloc0(sizeof(VectorSpace));
		array_push(writer->indexes, index);
	}
	return writer->indexes.count > 0 ? writer : NULL;
}

/* A row whose map lacks the key counts as NULL. */
static Vector
pick_map_values(VectorSpace *space, const WantedIndex *wanted, const Vector *maps,
				const Selection *selection)
{
	Bytes wanted_key = bytes_of_string(wanted->map_key);
	Layout layout = wanted->type->layout;

	for (int i = 0; i < selection->count; i++)
	{
		Value map = vector_value(maps, selection->rows[i]);
		Value found = NULL_VALUE;

		for (Cursor items = cursor_over(map.is_null ? bytes_of("", 0) : map.bytes, NULL);
			 cursor_remaining(&items) > 0;)
		{
			Value key = nested_next(&items, LAYOUT_BYTES);
			Value value = nested_next(&items, layout);

			if (!key.is_null && bytes_equal(key.bytes, wanted_key))
				found = value;
		}
		space_store(space, layout, selection->rows[i], found);
	}
	return space_vector(space, layout, selection->rows[selection->count - 1] + 1);
}

static void
append_hashes(const OpenIndex *index, const Vector *values, const Selection *selection)
{
	const DataType *type = index->wanted.type;
	uint64 hashes[BATCH_ROWS];
	int count = 0;

	for (int i = 0; i < selection->count; i++)
	{
		Value value = vector_value(values, selection->rows[i]);

		if (!value.is_null)
			hashes[count++] = bloom_filter_hash(type, index_key(type, value));
	}
	spill_buffer_append(index->hashes, bytes_of(hashes, count * sizeof(uint64)));
}

void
file_index_writer_append(FileIndexWriter *writer, const Vector *const *vectors,
						 const Selection *selection)
{
	array_each(index, writer->indexes)
	{
		Vector values = *vectors[index->column];

		if (index->wanted.map_key != NULL)
			values = pick_map_values(writer->map_values, &index->wanted, vectors[index->column],
									 selection);
		if (index->bitmap != NULL)
			bitmap_writer_append(index->bitmap, &values, selection);
		else
			append_hashes(index, &values, selection);
	}
}

static void
add_hashes_to_filter(void *argument, Bytes hashes)
{
	const OpenIndex *index = argument;

	for (size_t at = 0; at < hashes.size; at += sizeof(uint64))
		bloom_filter_add(index->bloom_filter, index->wanted.shape, load_le64(hashes.data + at));
}

static void
drain_bloom_filter(OpenIndex *index, BytesConsumer consume, void *argument)
{
	int64 size = bloom_filter_size(index->wanted.shape);

	if (consume == NULL)
	{
		spill_buffer_drain(index->hashes, NULL, NULL);
		return;
	}
	index->bloom_filter = bloom_filter_create(index->wanted.shape);
	spill_buffer_drain(index->hashes, add_hashes_to_filter, index);
	for (int64 done = 0; done < size; done += MEGABYTE)
	{
		CHECK_FOR_INTERRUPTS();
		consume(argument, bytes_of(index->bloom_filter + done, Min(size - done, (int64) MEGABYTE)));
	}
	pfree(index->bloom_filter);
}

static void
drain_container(const FileIndexWriter *writer, Bytes head, BytesConsumer consume, void *argument)
{
	consume(argument, head);
	array_each(index, writer->indexes)
	{
		if (index->bitmap != NULL)
			bitmap_writer_drain(index->bitmap, index->is_left_out ? NULL : consume, argument);
		else
			drain_bloom_filter(index, index->is_left_out ? NULL : consume, argument);
	}
}

static void
append_to_buffer(void *buffer, Bytes bytes)
{
	append_bytes(buffer, bytes.data, bytes.size);
}

static void
append_to_output(void *file, Bytes bytes)
{
	output_append(file, bytes);
}

/* Returns the container's head, and its whole size. */
static Bytes
finish_indexes(const FileIndexWriter *writer, int64 *total)
{
	FileIndexListingArray listings = {0};
	Bytes head;

	*total = 0;
	array_each(index, writer->indexes)
	{
		const WantedIndex *wanted = &index->wanted;
		int64 size = index->bitmap != NULL ? bitmap_writer_finish(index->bitmap)
										   : bloom_filter_size(wanted->shape);

		index->is_left_out = size > MAX_INDEXES_SIZE - *total;
		if (index->is_left_out)
		{
			ereport(WARNING,
					errmsg("a new file of Paimon table \"%s\" lacks its %s index on \"%s\"",
						   writer->maker->table->name, file_index_kind_names[wanted->kind],
						   wanted->name),
					errdetail("The indexes of one file cannot exceed 2 GB."),
					errhint("Lower the table option \"target-file-size\"."));
			continue;
		}
		array_push(listings, (FileIndexListing){wanted->name, wanted->kind, size});
		*total += size;
	}
	head = file_index_head(listings);
	*total += (int64) head.size;
	return head;
}

void
file_index_writer_finish(FileIndexWriter *writer, ManifestEntry *entry)
{
	FileMaker *maker = writer->maker;
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	int64 size;
	Bytes head = finish_indexes(writer, &size);

	if (size <= option_size(maker->schema, OPTION_FILE_INDEX_IN_MANIFEST_THRESHOLD))
	{
		StringInfo container = makeStringInfo();

		drain_container(writer, head, append_to_buffer, container);
		MemoryContextSwitchTo(caller);
		entry->file.embedded_index = bytes_copy(bytes_of_buffer(container));
	}
	else
	{
		const char *name = psprintf("%s" FILE_INDEX_SUFFIX, entry->file.name);
		OutputFile *file = file_maker_open(
			maker,
			extra_file_origin(entry, data_file_origin(maker->table, maker->schema, entry), name));

		drain_container(writer, head, append_to_output, file);
		output_finish(file);
		MemoryContextSwitchTo(caller);
		array_push(entry->file.extra_files, pstrdup(name));
	}
}
