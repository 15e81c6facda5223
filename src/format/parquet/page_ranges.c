#include "format/parquet/page_ranges.h"

#include "base/settings.h"

/* A page header has no stated length, so its reader asks for more bytes than it has. */
#define HEADER_ROOM 4096

/* Of a smaller chunk, leaving out pages saves less than fetching its index can cost. */
#define MIN_CHUNK_TO_DIVIDE (INT64CONST(128) * 1024)

typedef ArrayOf(FileRange) FileRangeArray;

static void
add_pages(FileRangeArray *bytes, PageIndex pages, const ParquetRowGroup *group, FileRange chunk,
		  RowRangeArray rows)
{
	int next = 0;

	/* The dictionary, and the first header, which is always read. */
	array_push(*bytes,
			   (FileRange){chunk.offset, pages.items[0].range.offset - chunk.offset + HEADER_ROOM});
	for (int i = 0; i < pages.count; i++)
	{
		const IndexedPage *page = &pages.items[i];
		int64 end_row =
			group->first_row + (i + 1 < pages.count ? page[1].first_row : group->row_count);

		while (next < rows.count && rows.items[next].end <= group->first_row + page->first_row)
			next++;
		if (next < rows.count && rows.items[next].first < end_row)
			array_push(*bytes, (FileRange){page->range.offset, Max(page->range.size, HEADER_ROOM)});
	}
}

void
parquet_expect_rows(InputFile *file, const ParquetFooter *footer, const ParquetField *column,
					RowRangeArray rows)
{
	FileRangeArray bytes = {0};
	int last = parquet_find_row_group(footer, array_last(rows).end - 1);

	for (int number = parquet_find_row_group(footer, rows.items[0].first); number <= last; number++)
	{
		const ParquetRowGroup *group = &footer->row_groups.items[number];
		ParquetChunk chunk = parquet_read_chunk(footer, number, column);
		PageIndex pages = {0};

		CHECK_FOR_INTERRUPTS();
		if (settings.page_pruning && chunk.pages.size >= MIN_CHUNK_TO_DIVIDE &&
			chunk.offset_index.size > 0 && chunk.column_index.size > 0 &&
			(rows.items[0].first > group->first_row ||
			 rows.items[0].end < group->first_row + group->row_count))
			pages = parquet_read_page_index(file, &chunk, group->row_count);
		if (pages.count > 0)
			add_pages(&bytes, pages, group, chunk.pages, rows);
		else
			array_push(bytes, chunk.pages);
	}
	input_expect(file, column, bytes.items, bytes.count);
}
