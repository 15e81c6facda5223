/* Walks the pages of one leaf column, and sets decoders on a page's levels and values. */
#ifndef PAIMON_FORMAT_PARQUET_PAGES_H
#define PAIMON_FORMAT_PARQUET_PAGES_H

#include "format/parquet/levels.h"
#include "format/parquet/page_window.h"

typedef struct Page
{
	PageHeader header;
	int64 body_offset;
} Page;

typedef struct PageReader
{
	InputFile *file;
	const Origin *origin;
	const ParquetField *field;
	const DataType *type;
	Levels greatest;

	MemoryContext chunk_context;
	ParquetChunk chunk;
	bool has_dictionary;
	Page dictionary_page;
	Vector dictionary; /* cells is NULL until it is needed */

	Page page; /* the current data page */
	int64 next_page_offset;
	RunDecoder repetitions;
	RunDecoder definitions;
	RunDecoder code_runs; /* in use if page_has_codes(); otherwise "values" is */
	ValueDecoder values;

	Scratch header_text;
	Scratch compressed;
	Scratch expanded;
	PageWindow window;
	uint32 codes[BATCH_ROWS];
	VectorSpace space;
} PageReader;

extern void page_reader_init(PageReader *pages, InputFile *file, const ParquetField *field,
							 const DataType *type, Levels greatest);
extern void page_reader_enter_chunk(PageReader *pages, const ParquetFooter *footer, int row_group);

/* Needs a chunk with an offset index. The result lasts until the next chunk. */
extern PageIndex page_reader_index(PageReader *pages, int64 row_count);

/* Makes this page the next. The caller has stepped past the dictionary's page, if there is one. */
extern void page_reader_jump(PageReader *pages, const IndexedPage *target);

/* Reads the next header. Returns true if it is a data page's, which becomes the current page. */
extern bool page_reader_step(PageReader *pages);

/* Fetches and expands the current page, and starts the decoders. */
extern void page_reader_open(PageReader *pages);

/* Decodes the next codes into "codes", and checks them against the dictionary. */
extern void page_reader_codes(PageReader *pages, int count);

static inline bool
page_has_codes(const PageReader *pages)
{
	return pages->page.header.encoding == ENCODING_PLAIN_DICTIONARY ||
		   pages->page.header.encoding == ENCODING_RLE_DICTIONARY;
}

#endif
