/*
 * Bounds the memory of scans of very many columns, each of which has an expanded page. Past the
 * bound, a page of plain values waits in a temporary file, and only a window on it is in memory.
 */
#ifndef PAIMON_FORMAT_PARQUET_PAGE_WINDOW_H
#define PAIMON_FORMAT_PARQUET_PAGE_WINDOW_H

#include "format/parquet/values.h"

/* One for each file: the columns share a temporary file, and a buffer to expand pages in. */
typedef struct PageOverflow PageOverflow;

/* One for each column. A zeroed one keeps every page in memory. */
typedef struct PageWindow
{
	PageOverflow *overflow;
	size_t claimed; /* its share of the memory for whole pages */

	/* Its room in the temporary file, and what of the current page is only there. */
	FileRange room;
	FileRange unread;
	Scratch levels;
	Scratch values;
} PageWindow;

extern PageOverflow *page_overflow_create(void);
extern void page_window_init(PageWindow *window, PageOverflow *overflow);

/*
 * Returns the shared buffer if a page of this size must go to the temporary file, or NULL if the
 * column may keep it in memory.
 */
extern Scratch *page_window_borrow(PageWindow *window, size_t size);

/* Moves a page out of the borrowed buffer, and leaves the cursors on what stays in memory. */
extern void page_window_open(PageWindow *window, Cursor *levels, Cursor *values);

/* Slides the window until the decoder's input holds that many values, if the page has them. */
extern void page_window_slide(PageWindow *window, ValueDecoder *decoder, int count);

#endif
