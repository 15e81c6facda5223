#include "write/file/stats_mode.h"

#include "table/schema/options.h"
#include "table/value/binary_row.h"
#include "vector/stats_builder.h"

/* A mode is the length at which bounds are cut, or one of these. */
#define MODE_NONE (-1)
#define MODE_COUNTS 0
#define MODE_FULL PG_INT32_MAX

#define KEY_BOUND_LENGTH 128

static int
parse_mode(const TableSchema *schema, const char *key, const char *text)
{
	static const char prefix[] = "truncate(";
	int64 length;

	if (pg_strcasecmp(text, "none") == 0)
		return MODE_NONE;
	if (pg_strcasecmp(text, "counts") == 0)
		return MODE_COUNTS;
	if (pg_strcasecmp(text, "full") == 0)
		return MODE_FULL;
	if (pg_strncasecmp(text, prefix, strlen(prefix)) != 0 || !string_ends_with(text, ")") ||
		!parse_integer(pnstrdup(text + strlen(prefix), strlen(text) - strlen(prefix) - 1),
					   &length) ||
		length < 1 || length > MODE_FULL)
		fail_bad_option(schema, key, "none, counts, truncate(n) or full");
	return (int) length;
}

static int
table_mode(const TableSchema *schema, int64 level)
{
	const char *by_level_key = option_key(schema, OPTION_METADATA_STATS_MODE_PER_LEVEL);
	StringArray by_level =
		string_split(option_string(schema, OPTION_METADATA_STATS_MODE_PER_LEVEL), ',');
	const char *prefix = psprintf(INT64_FORMAT ":", level);

	array_each(item, by_level)
		if (schema_has_primary_key(schema) && string_starts_with(item, prefix))
			return parse_mode(schema, by_level_key, string_trim(item + strlen(prefix)));
	return parse_mode(schema, option_key(schema, OPTION_METADATA_STATS_MODE),
					  option_string(schema, OPTION_METADATA_STATS_MODE));
}

static RowStats
encode_stats(FieldArray fields, const int *modes, const ColumnStats *stats)
{
	Value *min = palloc(fields.count * sizeof(Value));
	Value *max = palloc(fields.count * sizeof(Value));
	RowStats encoded = empty_row_stats();

	for (int i = 0; i < fields.count; i++)
	{
		const Field *field = fields.items[i];
		const ColumnStats *column = &stats[field->position];
		int mode = modes != NULL ? modes[field->position] : KEY_BOUND_LENGTH;

		max[i] =
			mode > MODE_COUNTS ? truncate_bound(column->max, &field->type, mode, true) : NULL_VALUE;
		min[i] =
			max[i].is_null ? NULL_VALUE : truncate_bound(column->min, &field->type, mode, false);
		array_push(encoded.null_counts, mode == MODE_NONE || column->null_count == UNKNOWN_COUNT
											? NULL_INTEGER
											: column->null_count);
	}
	encoded.min = binary_row_create(fields, min);
	encoded.max = binary_row_create(fields, max);
	return encoded;
}

void
record_file_stats(const TableSchema *schema, FieldArray written, const ColumnStats *stats,
				  DataFile *file)
{
	int64 described_count = option_integer(schema, OPTION_METADATA_STATS_KEEP_FIRST_N_COLUMNS);
	bool dense = option_boolean(schema, OPTION_METADATA_STATS_DENSE_STORE);
	int usual_mode = table_mode(schema, file->level);
	int *modes = palloc(schema->fields.count * sizeof(int));
	StringArray names = EMPTY_ARRAY;
	FieldArray stored = {0};

	array_each(field, written)
	{
		const char *key = field_option_key(field, OPTION_FIELDS_STATS_MODE);
		const char *own = field_option_string(schema, field, OPTION_FIELDS_STATS_MODE);

		if (own != NULL)
			modes[field->position] = parse_mode(schema, key, own);
		else
			modes[field->position] =
				described_count >= 0 && field->position >= described_count ? MODE_NONE : usual_mode;
		if (modes[field->position] != MODE_NONE || !dense)
		{
			array_push(stored, field);
			array_push(names, field->name);
		}
	}
	file->key_stats = encode_stats(schema->sort_keys, NULL, stats);
	file->value_stats = encode_stats(stored, modes, stats);
	if (stored.count < Max(written.count, file->write_columns.count))
		file->value_stats_columns = names;
}
