#include "action/lift/changelog.h"

#include "table/schema/options.h"
#include "write/file/data_writer.h"
#include "write/file/row_buffer.h"

struct Changelog
{
	DataWriter *writer;
	RowBuffer *rows;
	Value *record;
	int kind_column; /* the last */
	bool omits[ROW_DELETE + 1];

	/* With changelog-producer.row-deduplicate, an update is logged only if one of these differs. */
	bool omits_repeats;
	FieldArray compared;
};

Changelog *
changelog_create(FileMaker *maker, BucketTarget target)
{
	const TableSchema *schema = maker->schema;
	FieldArray columns = record_columns(schema);
	Changelog *changelog = palloc0(sizeof(Changelog));
	StringArray ignored = string_split(
		option_string(schema, OPTION_CHANGELOG_PRODUCER_ROW_DEDUPLICATE_IGNORE_FIELDS), ',');

	target.name_prefix = option_string(schema, OPTION_CHANGELOG_FILE_PREFIX);
	target.source = SOURCE_APPEND;
	changelog->writer = data_writer_create(maker, target);
	changelog->rows = row_buffer_create(columns);
	changelog->record = palloc(columns.count * sizeof(Value));
	changelog->kind_column = columns.count - 1;
	changelog->omits[ROW_UPDATE_BEFORE] =
		option_boolean(schema, OPTION_CHANGELOG_PRODUCER_IGNORE_UPDATE_BEFORE);
	changelog->omits[ROW_DELETE] = option_boolean(schema, OPTION_CHANGELOG_PRODUCER_IGNORE_DELETE);
	changelog->omits_repeats = option_boolean(schema, OPTION_CHANGELOG_PRODUCER_ROW_DEDUPLICATE);
	array_each(field, schema->fields)
		if (string_array_find(ignored, field->name) < 0)
			array_push(changelog->compared, field);
	return changelog;
}

/* The record keeps the sequence number of the version that it shows. */
static void
log_record(const Changelog *changelog, RowKind kind, const Value *values)
{
	if (changelog->omits[kind])
		return;
	memcpy(changelog->record, values, changelog->kind_column * sizeof(Value));
	changelog->record[changelog->kind_column] = (Value){.integer = kind};
	if (row_buffer_add(changelog->rows, changelog->record))
		data_writer_append_buffer(changelog->writer, changelog->rows);
}

static bool
is_row(const Changelog *changelog, const Value *record)
{
	return record != NULL && !is_retraction(record[changelog->kind_column].integer);
}

static bool
is_repeat(const Changelog *changelog, const Value *before, const Value *after)
{
	array_each(field, changelog->compared)
		if (value_compare(field->type.layout, &before[field->position], &after[field->position]) !=
			0)
			return false;
	return true;
}

void
changelog_add(Changelog *changelog, const Value *before, const Value *after)
{
	if (!is_row(changelog, before))
	{
		if (is_row(changelog, after))
			log_record(changelog, ROW_INSERT, after);
	}
	else if (!is_row(changelog, after))
		log_record(changelog, ROW_DELETE, before);
	else if (!changelog->omits_repeats || !is_repeat(changelog, before, after))
	{
		log_record(changelog, ROW_UPDATE_BEFORE, before);
		log_record(changelog, ROW_UPDATE_AFTER, after);
	}
}

EntryArray
changelog_finish(Changelog *changelog)
{
	data_writer_append_buffer(changelog->writer, changelog->rows);
	return data_writer_finish(changelog->writer);
}
