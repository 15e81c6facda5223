#include "action/expire/expire.h"

#include "table/manifest/paths.h"
#include "table/schema/option_checks.h"
#include "table/schema/options.h"
#include "table/value/value_text.h"

static bool
is_given(const char *argument)
{
	return argument != NULL && *string_trim(argument) != '\0';
}

static int128
given_lifetime_nanos(const char *argument)
{
	const char *text = string_trim(argument);
	const char *unit = string_trim(text + strspn(text, "0123456789"));
	const char *cause = NULL;
	bool has_unit;
	int128 nanos;

	if (strcmp(unit, "M") == 0)
		cause = "\"M\" could mean minutes or months.";
	else if (value_is_among(unit, "mo mon mons month months y yr yrs year years"))
		cause = "Months and years have no fixed length.";
	else if (parse_duration(text, &nanos, &has_unit))
	{
		if (has_unit)
			return nanos;
		cause = "Paimon would take a number without a unit as milliseconds.";
	}
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid expiration_time \"%s\"", argument),
			cause != NULL ? errdetail("%s", cause) : 0,
			errhint("Give a whole number and a unit (d, h, min, s or ms), such as \"30 d\"."));
}

/* The table's own option means what it means to Java, which expires by it too. */
static int128
lifetime_nanos(const TableSchema *schema, const char *argument)
{
	if (is_given(argument))
		return given_lifetime_nanos(argument);
	if (!option_is_set(schema, OPTION_PARTITION_EXPIRATION_TIME))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("Paimon table \"%s\" lacks the option \"%s\"", schema->origin->table,
					   option_key(schema, OPTION_PARTITION_EXPIRATION_TIME)),
				errhint("Pass expiration_time, such as \"30 d\"."));
	return option_nanos(schema, OPTION_PARTITION_EXPIRATION_TIME);
}

static bool
goes_by_update_time(const TableSchema *schema, const char *argument)
{
	const char *name = is_given(argument)
						   ? string_trim(argument)
						   : option_string(schema, OPTION_PARTITION_EXPIRATION_STRATEGY);

	if (pg_strcasecmp(name, "values-time") != 0 && pg_strcasecmp(name, "update-time") != 0)
		ereport(ERROR,
				errcode(is_given(argument) ? ERRCODE_INVALID_PARAMETER_VALUE
										   : ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("unknown expiration strategy \"%s\" for Paimon table \"%s\"", name,
					   schema->origin->table),
				errhint("Pass expire_strategy as \"values-time\" or \"update-time\"."));
	return pg_strcasecmp(name, "update-time") == 0;
}

/* The lifetime is taken off the wall clock, so a day has 24 hours even when the clocks change. */
static int128
cutoff_nanos(const TableView *view, const ExpiryRequest *request)
{
	int64 offset = zone_offset_millis(view->table->catalog.writer_zone,
									  (int64) floor_divide(request->now_nanos, NANOS_PER_MILLI));

	return request->now_nanos + (int128) offset * NANOS_PER_MILLI -
		   lifetime_nanos(view->schema, request->lifetime);
}

/* PartitionUpdateTimeExpireStrategy. */
static void
select_by_update_time(PartitionArray partitions, int128 cutoff, Expiry *expiry)
{
	array_each(partition, partitions)
		if (partition->last_update != NULL_INTEGER &&
			partition->last_update < floor_divide(cutoff, NANOS_PER_MILLI))
			array_push(
				expiry->partitions,
				(ExpiredPartition){partition, (int128) partition->last_update * NANOS_PER_MILLI});
}

/* PartitionValuesTimeExpireStrategy. */
static void
select_by_values(const TableView *view, ClockOptions options, PartitionArray partitions,
				 int128 cutoff, Expiry *expiry)
{
	PartitionClock *clock = partition_clock_create(view->table, view->schema, options, ERROR);
	PartitionArray timeless = {0};
	int128 time;

	array_each(partition, partitions)
	{
		CHECK_FOR_INTERRUPTS();
		if (!partition_clock_read(clock, partition, &time))
			array_push(timeless, partition);
		else if (time < cutoff)
			array_push(expiry->partitions, (ExpiredPartition){partition, time});
	}
	if (timeless.count > 0)
		ereport(
			WARNING,
			errmsg_plural(
				"%d partition of Paimon table \"%s\" is kept because its values do not parse as a time",
				"%d partitions of Paimon table \"%s\" are kept because their values do not parse as a time",
				timeless.count, timeless.count, view->table->name),
			errdetail("For example, %s.", partition_describe(view->schema, timeless.items[0])),
			partition_clock_has_native_column(clock) && !options.native_dates
				? errhint(
					  "To expire by a DATE or TIMESTAMP column, which Java Paimon skips, pass native_dates => true.")
				: errhint(
					  "Pass a timestamp_pattern and a timestamp_formatter that fit the values, or use paimon.drop_partition()."));
}

/*
 * If more have expired than may go at once, Java takes the first by this text
 * (NormalPartitionExpire).
 */
static Bytes
sort_text(const TableSchema *schema, const PartitionState *partition, StringInfo text)
{
	resetStringInfo(text);
	for (int i = 0; i < schema->partition_keys.count; i++)
	{
		const Value *value = &partition->values[i];
		Bytes part = value->is_null ? bytes_of_string(default_partition_name(schema))
									: value_text(value, &schema->partition_keys.items[i]->type,
												 TEXT_INTERNAL, NULL);

		if (i > 0)
			appendStringInfoChar(text, ',');
		append_bytes(text, part.data, part.size);
	}

	/* Java compares UTF-16, in which U+E000 to U+FFFF come after the characters of four bytes. */
	for (int i = 0; i < text->len; i++)
		if (((uint8) text->data[i] & 0xFE) == 0xEE)
			text->data[i] |= 0x10;
	return bytes_copy(bytes_of_buffer(text));
}

static int
by_sort_text(const void *a, const void *b, void *unused)
{
	const ExpiredPartition *left = a;
	const ExpiredPartition *right = b;
	int order = bytes_compare(left->sort_text, right->sort_text);

	return order != 0 ? order : bytes_compare(left->partition->row, right->partition->row);
}

static void
keep_first(const TableView *view, int64 max_count, Expiry *expiry)
{
	StringInfo text = makeStringInfo();
	int64 left = expiry->partitions.count - max_count;

	for (int i = 0; i < expiry->partitions.count; i++)
		expiry->partitions.items[i].sort_text =
			sort_text(view->schema, expiry->partitions.items[i].partition, text);
	array_sort(expiry->partitions, by_sort_text, NULL);
	if (left <= 0)
		return;
	expiry->partitions.count = (int) max_count;
	ereport(NOTICE,
			errmsg_plural(
				INT64_FORMAT " more partition of Paimon table \"%s\" has expired and remains",
				INT64_FORMAT " more partitions of Paimon table \"%s\" have expired and remain",
				left, left, view->table->name),
			errhint("Call again, or raise max_expires, which is " INT64_FORMAT ".", max_count));
}

Expiry
select_expired(const TableView *view, const ExpiryRequest *request)
{
	const TableSchema *schema = view->schema;
	bool by_update_time = goes_by_update_time(schema, request->strategy);
	int128 cutoff = cutoff_nanos(view, request);
	int64 max_count = request->max_count != NULL_INTEGER
						  ? request->max_count
						  : option_integer(schema, OPTION_PARTITION_EXPIRATION_MAX_NUM);
	int64 batch_size = request->batch_size != NULL_INTEGER
						   ? request->batch_size
						   : option_integer(schema, OPTION_PARTITION_EXPIRATION_BATCH_SIZE);
	Expiry expiry = {.if_overtaken = by_update_time ? OVERTAKEN_SPARES : OVERTAKEN_DROPS_ANYWAY,
					 .batch_size = Max(batch_size, 0)};
	PartitionQuery everything = {0};
	PartitionArray partitions;

	if (max_count < 0)
		fail_bad_option(schema, option_key(schema, OPTION_PARTITION_EXPIRATION_MAX_NUM),
						"at least 0");
	partitions = partitions_with_files(schema, view_partitions(view, &everything));
	if (by_update_time)
		select_by_update_time(partitions, cutoff, &expiry);
	else
		select_by_values(view, request->clock, partitions, cutoff, &expiry);
	keep_first(view, max_count, &expiry);
	return expiry;
}
