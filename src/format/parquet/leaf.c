#include "format/parquet/leaf.h"

#include "base/settings.h"

/* Fewer rows than this are skipped without a look at the offset index. */
#define MIN_ROWS_TO_JUMP 64

LeafReader *
leaf_open(InputFile *file, const ParquetFooter *footer, const ParquetField *field,
		  const DataType *type, Levels greatest)
{
	LeafReader *leaf = palloc0(sizeof(LeafReader));

	leaf->footer = footer;
	page_reader_init(&leaf->pages, file, field, type, greatest);
	return leaf;
}

void
leaf_fail_levels(const LeafReader *leaf)
{
	fail_damaged(leaf->pages.origin, "the levels of column \"%s\" do not form its rows",
				 leaf->pages.field->name);
}

static void
forget_page(LeafReader *leaf, int64 next_row)
{
	leaf->next_row = next_row;
	leaf->page_entries_left = leaf->count = leaf->next = 0;
}

void
leaf_enter_row_group(LeafReader *leaf, int64 row)
{
	int number;

	if (leaf->group != NULL && row < leaf->group->first_row + leaf->group->row_count)
		return;
	number = parquet_find_row_group(leaf->footer, row);
	leaf->group = &leaf->footer->row_groups.items[number];
	page_reader_enter_chunk(&leaf->pages, leaf->footer, number);
	input_expect(leaf->pages.file, leaf, &leaf->pages.chunk.pages, 1);
	leaf->chunk_entries_left = leaf->pages.chunk.value_count;
	leaf->index = (PageIndex){0};
	leaf->indexed_page = 0;
	forget_page(leaf, leaf->group->first_row);
}

/*
 * The chunk ends when its entries or its bytes do. Neither is enough alone: after a jump the count
 * of entries is too high, and some writers get the size wrong.
 */
static bool
open_next_page(LeafReader *leaf)
{
	PageReader *pages = &leaf->pages;

	while (leaf->chunk_entries_left > 0 &&
		   pages->next_page_offset < pages->chunk.pages.offset + pages->chunk.pages.size)
	{
		if (!page_reader_step(pages) || pages->page.header.value_count == 0)
			continue;
		leaf->page_entries_left = pages->page.header.value_count;
		leaf->chunk_entries_left -= leaf->page_entries_left;
		page_reader_open(pages);
		return true;
	}
	return false;
}

bool
leaf_decode_more(LeafReader *leaf)
{
	PageReader *pages = &leaf->pages;
	int present = 0;

	CHECK_FOR_INTERRUPTS();
	if (leaf->page_entries_left == 0 && !open_next_page(leaf))
		return false;
	leaf->count = Min(leaf->page_entries_left, BATCH_ROWS);
	leaf->page_entries_left -= leaf->count;
	leaf->next = leaf->next_value = 0;
	if (pages->greatest.repetition > 0)
		run_decoder_read(&pages->repetitions, leaf->repetitions, leaf->count);
	if (pages->greatest.definition > 0)
		run_decoder_read(&pages->definitions, leaf->definitions, leaf->count);
	for (int i = 0; i < leaf->count; i++)
		present += leaf->definitions[i] == pages->greatest.definition;

	if (page_has_codes(pages))
	{
		page_reader_codes(pages, present);
		leaf->values = pages->dictionary;
	}
	else
	{
		value_decoder_read(&pages->values, &pages->space, present);
		leaf->values = (Vector){.layout = pages->type->layout, .cells = pages->space.wides};
	}
	return true;
}

/* Where a chunk has an offset index, its pages begin with a row. */
static void
jump_towards(LeafReader *leaf, int64 row)
{
	PageReader *pages = &leaf->pages;
	const IndexedPage *target;

	if (leaf->index.count == 0)
		leaf->index = page_reader_index(pages, leaf->group->row_count);
	if (leaf->index.count == 0)
		return;
	while (leaf->indexed_page + 1 < leaf->index.count &&
		   leaf->index.items[leaf->indexed_page + 1].first_row <= row - leaf->group->first_row)
		leaf->indexed_page++;
	target = &leaf->index.items[leaf->indexed_page];
	if (leaf->group->first_row + target->first_row <= leaf->next_row)
		return;

	/* The dictionary's header comes first. */
	if (pages->next_page_offset == pages->chunk.pages.offset)
		page_reader_step(pages);
	page_reader_jump(pages, target);
	forget_page(leaf, leaf->group->first_row + target->first_row);
}

void
leaf_seek(LeafReader *leaf, int64 row)
{
	leaf_enter_row_group(leaf, row);
	if (row - leaf->next_row >= MIN_ROWS_TO_JUMP && settings.page_pruning &&
		leaf->pages.chunk.offset_index.size > 0)
		jump_towards(leaf, row);
	while (leaf->next_row < row)
	{
		leaf_take(leaf, (Levels){0, leaf_peek(leaf).definition});
		while (leaf_has_entry(leaf) && leaf->repetitions[leaf->next] > 0)
			leaf->next_value += leaf->definitions[leaf->next++] == leaf->pages.greatest.definition;
	}
}
