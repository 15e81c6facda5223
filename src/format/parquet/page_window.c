#include "format/parquet/page_window.h"

#include "base/settings.h"
#include "base/spill.h"

/* Beyond work_mem, for all scans of the process. */
#define WHOLE_PAGES_MEMORY ((size_t) 24 * 1024 * 1024)

#define MIN_PAGE_TO_SPILL ((size_t) 64 * 1024)
#define SLIDE_STEP ((size_t) 16 * 1024)

struct PageOverflow
{
	Scratch expanded;
	SpillFile *file; /* NULL until it is needed */
	int64 file_size;
	size_t claimed;
};

static size_t claimed_by_process;

static void
release_claims(void *overflow)
{
	claimed_by_process -= ((PageOverflow *) overflow)->claimed;
}

PageOverflow *
page_overflow_create(void)
{
	PageOverflow *overflow = palloc0(sizeof(PageOverflow));

	scratch_init(&overflow->expanded);
	on_context_reset(release_claims, overflow);
	return overflow;
}

void
page_window_init(PageWindow *window, PageOverflow *overflow)
{
	window->overflow = overflow;
	scratch_init(&window->levels);
	scratch_init(&window->values);
}

Scratch *
page_window_borrow(PageWindow *window, size_t size)
{
	size_t more = size - window->claimed;

	if (window->overflow == NULL || size <= window->claimed)
		return NULL;
	if (size >= MIN_PAGE_TO_SPILL &&
		claimed_by_process + more > WHOLE_PAGES_MEMORY + query_memory_limit())
		return &window->overflow->expanded;
	window->claimed += more;
	window->overflow->claimed += more;
	claimed_by_process += more;
	return NULL;
}

void
page_window_open(PageWindow *window, Cursor *levels, Cursor *values)
{
	PageOverflow *overflow = window->overflow;
	Bytes stored = cursor_take(values, cursor_remaining(values));
	size_t level_size = cursor_remaining(levels);

	if (overflow->file == NULL)
		overflow->file = spill_create_in(overflow->expanded.context);
	if ((int64) stored.size > window->room.size)
	{
		window->room = (FileRange){overflow->file_size, (int64) (stored.size + stored.size / 4)};
		overflow->file_size += window->room.size;
	}
	spill_write(overflow->file, window->room.offset, stored);
	window->unread = (FileRange){window->room.offset, (int64) stored.size};
	*levels = cursor_over(
		bytes_of(memcpy(scratch_reserve(&window->levels, level_size), levels->next, level_size),
				 level_size),
		levels->origin);
}

/* How many bytes the values take at least, as far as those in view tell. */
static size_t
size_of_values(const ValueDecoder *decoder, int count)
{
	size_t in_view = cursor_remaining(&decoder->input);
	size_t size = 0;

	if (decoder->plain_size > 0)
		return (size_t) count * decoder->plain_size;
	for (; count > 0 && size + sizeof(uint32) <= in_view; count--)
		size += sizeof(uint32) + load_le32(decoder->input.next + size);
	return size + count * sizeof(uint32);
}

void
page_window_slide(PageWindow *window, ValueDecoder *decoder, int count)
{
	for (size_t needed; window->unread.size > 0 && (needed = size_of_values(decoder, count)) >
													   cursor_remaining(&decoder->input);)
	{
		size_t kept = cursor_remaining(&decoder->input);
		size_t more =
			Min(Max(needed - kept, Max(kept / 2, SLIDE_STEP)), (size_t) window->unread.size);
		uint8 *data = scratch_reserve(&window->values, kept + more);

		/* What was left is read again, which is simpler than moving it and costs little more. */
		spill_read(window->overflow->file, window->unread.offset - (int64) kept, data, kept + more);
		window->unread.offset += (int64) more;
		window->unread.size -= (int64) more;
		decoder->input = cursor_over(bytes_of(data, kept + more), decoder->input.origin);
	}
}
