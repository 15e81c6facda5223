/* The numbers passed to thrift_put_*() are the field ids of parquet.thrift. */
#include "format/parquet/footer_writer.h"

#include "format/parquet/thrift.h"

/* parquet-mr trusts the statistics of strings only if it can parse this. */
#define CREATED_BY "paimon_fdw version " PAIMON_FDW_VERSION " (build 0)"

#define BOUNDARY_UNORDERED 0

static void
put_column_index(StringInfo out, PageIndex pages)
{
	ThriftWriter index = thrift_writer(out);

	thrift_put_list(&index, 1, THRIFT_TRUE, pages.count);
	array_each(page, pages)
		append_byte(out, page.all_null ? THRIFT_TRUE : THRIFT_FALSE);
	thrift_put_list(&index, 2, THRIFT_BINARY, pages.count);
	array_each(page, pages)
		thrift_put_binary_item(out, page.min);
	thrift_put_list(&index, 3, THRIFT_BINARY, pages.count);
	array_each(page, pages)
		thrift_put_binary_item(out, page.max);
	thrift_put_i32(&index, 4, BOUNDARY_UNORDERED);
	thrift_put_list(&index, 5, THRIFT_I64, pages.count);
	array_each(page, pages)
		append_zigzag(out, page.null_count);
	thrift_end(&index);
}

static void
put_offset_index(StringInfo out, PageIndex pages)
{
	ThriftWriter index = thrift_writer(out);

	thrift_put_list(&index, 1, THRIFT_STRUCT, pages.count);
	array_each(page, pages)
	{
		ThriftWriter location = thrift_writer(out);

		thrift_put_i64(&location, 1, page.range.offset);
		thrift_put_i32(&location, 2, (int32) page.range.size);
		thrift_put_i64(&location, 3, page.first_row);
		thrift_end(&location);
	}
	thrift_end(&index);
}

static void
put_page_indexes(StringInfo out, int64 file_offset, WrittenChunk *written)
{
	int start = out->len;

	if (written->has_page_bounds)
		put_column_index(out, written->pages);
	written->chunk.column_index = (FileRange){file_offset + start, out->len - start};
	start = out->len;
	put_offset_index(out, written->pages);
	written->chunk.offset_index = (FileRange){file_offset + start, out->len - start};
}

static ConvertedType
converted_type(const DataType *type)
{
	switch (type->kind)
	{
		case TYPE_TINYINT:
			return CONVERTED_INT_8;
		case TYPE_SMALLINT:
			return CONVERTED_INT_16;
		case TYPE_DECIMAL:
			return CONVERTED_DECIMAL;
		case TYPE_CHAR:
		case TYPE_VARCHAR:
			return CONVERTED_UTF8;
		case TYPE_DATE:
			return CONVERTED_DATE;
		case TYPE_TIME:
			return CONVERTED_TIME_MILLIS;
		case TYPE_TIMESTAMP:
		case TYPE_TIMESTAMP_LTZ:
			return type->scale == 3	  ? CONVERTED_TIMESTAMP_MILLIS
				   : type->scale == 6 ? CONVERTED_TIMESTAMP_MICROS
									  : CONVERTED_NONE;
		case TYPE_ARRAY:
			return CONVERTED_LIST;
		case TYPE_MAP:
			return CONVERTED_MAP;
		default:
			return CONVERTED_NONE;
	}
}

/* The one thing that a converted type cannot say is whether a timestamp is an instant. */
static void
put_timestamp_type(ThriftWriter *element, const DataType *type)
{
	ThriftWriter logical = thrift_put_struct(element, 10);
	ThriftWriter timestamp = thrift_put_struct(&logical, LOGICAL_TIMESTAMP);
	ThriftWriter unit;

	thrift_put_bool(&timestamp, 1, type->kind == TYPE_TIMESTAMP_LTZ);
	unit = thrift_put_struct(&timestamp, 2);
	thrift_put_empty_struct(&unit, type->scale / 3);
	thrift_end(&unit);
	thrift_end(&timestamp);
	thrift_end(&logical);
}

static void
put_schema_element(StringInfo out, const OutputField *field)
{
	const DataType *type = field->type;
	bool is_leaf = field->children.count == 0;
	ThriftWriter element = thrift_writer(out);

	if (is_leaf)
		thrift_put_i32(&element, 1, parquet_physical_type(type));
	if (is_leaf && parquet_physical_type(type) == PARQUET_FIXED_BYTES)
		thrift_put_i32(&element, 2, parquet_decimal_size(type));
	thrift_put_i32(&element, 3, field->repetition);
	thrift_put_binary(&element, 4, bytes_of_string(array_last(field->path)));
	if (!is_leaf)
		thrift_put_i32(&element, 5, field->children.count);
	if (field->repetition == PARQUET_REPEATED)
	{
		thrift_end(&element);
		return;
	}
	if (converted_type(type) != CONVERTED_NONE)
		thrift_put_i32(&element, 6, converted_type(type));
	if (type->kind == TYPE_DECIMAL)
	{
		thrift_put_i32(&element, 7, type->scale);
		thrift_put_i32(&element, 8, type->precision);
	}
	thrift_put_i32(&element, 9, field->id);
	if (type_is_timestamp(type) && converted_type(type) != CONVERTED_NONE)
		put_timestamp_type(&element, type);
	thrift_end(&element);
}

static void
put_schema(ThriftWriter *footer, const OutputSchema *schema)
{
	ThriftWriter root = thrift_writer(footer->out);

	thrift_put_list(footer, 2, THRIFT_STRUCT, schema->fields.count + 1);
	thrift_put_binary(&root, 4, bytes_of_string("paimon_schema"));
	thrift_put_i32(&root, 5, schema->columns.count);
	thrift_end(&root);
	array_each(field, schema->fields)
		put_schema_element(footer->out, field);
}

static void
put_statistics(ThriftWriter statistics, const ParquetChunk *chunk)
{
	thrift_put_i64(&statistics, 3, chunk->null_count);
	if (chunk->min.data != NULL && chunk->max.data != NULL)
	{
		thrift_put_binary(&statistics, 5, chunk->max);
		thrift_put_binary(&statistics, 6, chunk->min);
	}
	thrift_end(&statistics);
}

static void
put_column_metadata(ThriftWriter metadata, const OutputField *leaf, const WrittenChunk *written)
{
	thrift_put_i32(&metadata, 1, parquet_physical_type(leaf->type));

	/*
	 * Later pages may be plain. Unless that is listed, a reader could take the dictionary to hold
	 * every value.
	 */
	thrift_put_list(&metadata, 2, THRIFT_I32, written->has_dictionary ? 3 : 2);
	append_zigzag(metadata.out, ENCODING_RLE);
	append_zigzag(metadata.out, ENCODING_PLAIN);
	if (written->has_dictionary)
		append_zigzag(metadata.out, ENCODING_PLAIN_DICTIONARY);
	thrift_put_list(&metadata, 3, THRIFT_BINARY, leaf->path.count);
	array_each(name, leaf->path)
		thrift_put_binary_item(metadata.out, bytes_of_string(name));
	thrift_put_i32(&metadata, 4, written->chunk.codec);
	thrift_put_i64(&metadata, 5, written->chunk.value_count);
	thrift_put_i64(&metadata, 6, written->chunk.expanded_size);
	thrift_put_i64(&metadata, 7, written->chunk.pages.size);
	thrift_put_i64(&metadata, 9, written->data_offset);
	if (written->has_dictionary)
		thrift_put_i64(&metadata, 11, written->chunk.pages.offset);
	put_statistics(thrift_put_struct(&metadata, 12), &written->chunk);
	thrift_end(&metadata);
}

static void
put_row_group(StringInfo out, OutputFieldArray leaves, const WrittenRowGroup *row_group)
{
	ThriftWriter group = thrift_writer(out);
	int64 expanded_size = 0;
	int64 size = 0;

	thrift_put_list(&group, 1, THRIFT_STRUCT, leaves.count);
	for (int i = 0; i < leaves.count; i++)
	{
		const WrittenChunk *written = &row_group->chunks[i];
		ThriftWriter chunk = thrift_writer(out);

		thrift_put_i64(&chunk, 2, 0);
		put_column_metadata(thrift_put_struct(&chunk, 3), leaves.items[i], written);
		thrift_put_i64(&chunk, 4, written->chunk.offset_index.offset);
		thrift_put_i32(&chunk, 5, (int32) written->chunk.offset_index.size);
		if (written->has_page_bounds)
		{
			thrift_put_i64(&chunk, 6, written->chunk.column_index.offset);
			thrift_put_i32(&chunk, 7, (int32) written->chunk.column_index.size);
		}
		thrift_end(&chunk);
		expanded_size += written->chunk.expanded_size;
		size += written->chunk.pages.size;
	}
	thrift_put_i64(&group, 2, expanded_size);
	thrift_put_i64(&group, 3, row_group->row_count);
	thrift_put_i64(&group, 5, row_group->chunks[0].chunk.pages.offset);
	thrift_put_i64(&group, 6, size);
	thrift_end(&group);
}

/* Says that bounds follow each type's own order. Readers ignore those of strings otherwise. */
static void
put_column_orders(ThriftWriter *footer, int column_count)
{
	thrift_put_list(footer, 7, THRIFT_STRUCT, column_count);
	for (int i = 0; i < column_count; i++)
	{
		ThriftWriter order = thrift_writer(footer->out);

		thrift_put_empty_struct(&order, 1);
		thrift_end(&order);
	}
}

void
parquet_write_footer(OutputFile *file, const OutputSchema *schema, WrittenRowGroupArray row_groups)
{
	StringInfo out = makeStringInfo();
	ThriftWriter footer = thrift_writer(out);
	int64 row_count = 0;
	int start;

	array_each(group, row_groups)
	{
		for (int i = 0; i < schema->leaves.count; i++)
			put_page_indexes(out, output_size(file), &group.chunks[i]);
		row_count += group.row_count;
	}

	start = out->len;
	thrift_put_i32(&footer, 1, 1);
	put_schema(&footer, schema);
	thrift_put_i64(&footer, 3, row_count);
	thrift_put_list(&footer, 4, THRIFT_STRUCT, row_groups.count);
	array_each(group, row_groups)
		put_row_group(out, schema->leaves, &group);
	thrift_put_binary(&footer, 6, bytes_of_string(CREATED_BY));
	put_column_orders(&footer, schema->leaves.count);
	thrift_end(&footer);

	append_le32(out, out->len - start);
	appendStringInfoString(out, PARQUET_MAGIC);
	output_append(file, bytes_of_buffer(out));
}
