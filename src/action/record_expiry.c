#include "action/record_expiry.h"

#include "read/plan/prune.h"
#include "table/schema/options.h"

/* A BIGINT counts seconds below this, and milliseconds from it on. */
#define FIRST_MILLIS INT64CONST(1000000000000)

static const Field *
time_field(const TableSchema *schema)
{
	const char *name = option_string(schema, OPTION_RECORD_LEVEL_TIME_FIELD);
	const Field *field = name != NULL ? schema_field_by_name(schema, name) : NULL;

	if (field == NULL || (field->type.kind != TYPE_INT && field->type.kind != TYPE_BIGINT &&
						  !type_is_timestamp(&field->type)))
		fail_bad_option(schema, option_key(schema, OPTION_RECORD_LEVEL_TIME_FIELD),
						"the name of an INT, BIGINT or TIMESTAMP column");
	return field;
}

static int128
first_kept_second(const TableSchema *schema)
{
	int128 lifetime = option_nanos(schema, OPTION_RECORD_LEVEL_EXPIRE_TIME);

	return clock_now_millis() / MILLIS_PER_SECOND - lifetime / NANOS_PER_SECOND;
}

static Filter *
compare_time(const Field *field, Comparison comparison, int128 bound)
{
	Layout layout = field->type.layout;

	return filter_compare(
		field->position, layout, comparison,
		value_of_number(layout, layout == LAYOUT_WIDE ? bound : Max(bound, PG_INT64_MIN)));
}

static Filter *
recent_times(const Field *field, int128 first_second)
{
	Filter *recent = filter_junction(FILTER_OR);
	Filter *seconds = filter_junction(FILTER_AND);

	filter_add(recent, filter_null_test(field->position, true));
	filter_add(seconds, compare_time(field, COMPARE_AT_LEAST,
									 first_second * power_of_ten(field->type.scale)));
	if (field->type.kind == TYPE_BIGINT)
	{
		filter_add(seconds, compare_time(field, COMPARE_LESS, FIRST_MILLIS));
		filter_add(recent, compare_time(field, COMPARE_AT_LEAST,
										Max(first_second * MILLIS_PER_SECOND, FIRST_MILLIS)));
	}
	filter_add(recent, seconds);
	return recent;
}

Filter *
records_to_keep(const TableSchema *schema, bool drops_expired)
{
	Filter *filter = filter_junction(FILTER_AND);

	if (drops_expired && schema_has_primary_key(schema) &&
		option_is_set(schema, OPTION_RECORD_LEVEL_EXPIRE_TIME))
		filter_add(filter, recent_times(time_field(schema), first_kept_second(schema)));
	return filter;
}

ExpiredRecords
find_expired_records(const TableView *view, Filter *unexpired, const Split *split)
{
	ScanSpec spec = {view, view->schema->fields, unexpired};
	ExpiredRecords found = EXPIRED_NONE;
	const Field *field;
	ColumnStats *stats;
	Pruner *pruner;

	if (unexpired->children.count == 0)
		return EXPIRED_NONE;
	field = time_field(view->schema);
	stats = palloc(spec.columns.count * sizeof(ColumnStats));
	pruner = pruner_create(&spec);
	array_each(segment, split->segments)
	{
		ColumnStats times = segment_stats(pruner, segment, field);

		stats[field->position] = stats_of_constant(times.min);
		if (!filter_may_match(unexpired, stats))
			return EXPIRED_SOME;
		stats[field->position] = times;
		if (!filter_must_match(unexpired, stats))
			found = EXPIRED_UNKNOWN;
	}
	return found;
}
