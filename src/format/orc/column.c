/*
 * ORC's stripes serve as the row groups of format/reader.h, and its row index's entries as the
 * pages.
 */
#include "format/orc/column.h"

#include "format/orc/decoder.h"
#include "format/orc/protobuf.h"
#include "format/orc/statistics.h"

/* Large values are read fewer at a time. */
#define READ_TARGET_SIZE (1024.0 * 1024)

typedef struct OrcColumn
{
	ColumnReader reader;
	OrcFile *file;
	const OrcType *stored;
	const DataType *type;
	const FormatOptions *options;
	OrcDecoder *decoder;
	int rows_per_read;

	/* The current stripe. Rows are numbered within the file. */
	MemoryContext stripe_context;
	const OrcStripe *stripe;
	MessageArray index;
	bool index_tried;
	bool decoding;
	int64 next_row; /* the decoder's next row */
} OrcColumn;

static void
enter_stripe(OrcColumn *column, int64 position)
{
	if (column->stripe != NULL && position < column->stripe->end_row)
		return;
	MemoryContextReset(column->stripe_context);
	column->stripe = orc_find_stripe(column->file, position);
	column->index_tried = column->decoding = false;
	column->next_row = column->stripe->first_row;
}

/* Gets as near to the position as the row index allows. */
static void
approach(OrcColumn *column, int64 position)
{
	MemoryContext caller = MemoryContextSwitchTo(column->stripe_context);
	int64 stride = column->file->index_stride;
	int64 entry = stride > 0 ? (position - column->stripe->first_row) / stride : 0;
	int64 entry_row = column->stripe->first_row + entry * stride;

	if (!column->decoding)
		orc_decoder_start(column->decoder, column->stripe);
	column->decoding = true;
	if (entry_row > column->next_row && orc_decoder_seek(column->decoder, (int) entry))
		column->next_row = entry_row;
	MemoryContextSwitchTo(caller);
}

static void
column_read(ColumnReader *reader, int64 position, int count, const Selection *selection,
			Vector *out)
{
	OrcColumn *column = container_of(reader, OrcColumn, reader);

	enter_stripe(column, position);
	approach(column, position);
	for (int step; column->next_row < position; column->next_row += step)
	{
		CHECK_FOR_INTERRUPTS();
		step = (int) Min(position - column->next_row, column->rows_per_read);
		orc_decoder_read(column->decoder, step, out);
	}
	orc_decoder_read(column->decoder, count, out);
	column->next_row += count;
}

static int64
column_span(ColumnReader *reader, int64 position)
{
	OrcColumn *column = container_of(reader, OrcColumn, reader);

	enter_stripe(column, position);
	return Min(column->stripe->end_row - position, column->rows_per_read);
}

static bool
load_index(OrcColumn *column)
{
	if (!column->index_tried)
	{
		MemoryContext caller = MemoryContextSwitchTo(column->stripe_context);

		column->index = orc_read_row_index(column->file, column->stripe, column->stored);
		column->index_tried = true;
		MemoryContextSwitchTo(caller);
	}
	return column->index.count > 0;
}

static int64
column_describe(ColumnReader *reader, int64 position, Granularity granularity, ColumnStats *stats)
{
	OrcColumn *column = container_of(reader, OrcColumn, reader);
	OrcFile *file = column->file;
	int64 first_row;
	int64 end_row;
	Bytes message;

	enter_stripe(column, position);
	first_row = column->stripe->first_row;
	end_row = column->stripe->end_row;
	if (granularity == BY_PAGE && load_index(column))
	{
		int64 entry = (position - first_row) / file->index_stride;

		first_row += entry * file->index_stride;
		end_row = Min(end_row, first_row + file->index_stride);
		message =
			proto_find(column->index.items[entry], INDEX_ENTRY_STATISTICS, file->source.origin)
				.bytes;
	}
	else
		message = orc_stripe_statistics(file, column->stripe, column->stored);
	*stats = orc_parse_statistics(file, column->stored, column->type, column->options, message,
								  end_row - first_row);
	return end_row;
}

ColumnReader *
orc_column_open(OrcFile *file, const OrcType *stored, const DataType *type,
				const FormatOptions *options)
{
	OrcColumn *column = palloc0(sizeof(OrcColumn));
	double row_size = orc_decoded_size(file, stored) / (double) Max(file->row_count, 1);

	column->reader =
		(ColumnReader){.span = column_span, .read = column_read, .describe = column_describe};
	column->file = file;
	column->stored = stored;
	column->type = type;
	column->options = options;
	column->decoder = orc_decoder_create(file, stored, type, options);
	column->rows_per_read = row_size * BATCH_ROWS <= READ_TARGET_SIZE
								? BATCH_ROWS
								: (int) Max(READ_TARGET_SIZE / row_size, 1);
	column->stripe_context = context_create("ORC stripe");
	return &column->reader;
}
