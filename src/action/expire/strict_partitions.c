#include "action/expire/strict_partitions.h"

#include "action/expire/partition_clock.h"
#include "table/schema/options.h"
#include "table/value/binary_row.h"

struct StrictPartitions
{
	MemoryContext context;
	const TableSchema *schema;
	PartitionClock *clock;
	Map *passed; /* by their rows */
	Value *key;
	StringInfoData row;
};

StrictPartitions *
strict_partitions_create(const Table *table, const TableSchema *schema)
{
	StrictPartitions *strict;

	if (schema->partition_keys.count == 0 ||
		!option_boolean(schema, OPTION_PARTITION_TIMESTAMP_FORMAT_STRICT) ||
		(!option_is_set(schema, OPTION_PARTITION_TIMESTAMP_FORMATTER) &&
		 !option_is_set(schema, OPTION_PARTITION_TIMESTAMP_PATTERN)))
		return NULL;
	strict = palloc(sizeof(StrictPartitions));
	*strict =
		(StrictPartitions){CurrentMemoryContext, schema,
						   partition_clock_create(table, schema, (ClockOptions){0}, ERROR),
						   map_create(), palloc(schema->partition_keys.count * sizeof(Value))};
	initStringInfo(&strict->row);
	return strict;
}

static void
admit_partition(StrictPartitions *strict)
{
	const TableSchema *schema = strict->schema;
	MemoryContext caller = MemoryContextSwitchTo(strict->context);
	const PartitionState *partition =
		partition_create(schema, bytes_of_buffer(&strict->row), schema->origin);
	const char *format = option_string(schema, OPTION_PARTITION_TIMESTAMP_FORMATTER);
	int128 time;

	if (!partition_clock_read(strict->clock, partition, &time))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("cannot write to %s of Paimon table \"%s\": it does not have the format \"%s\"",
				   partition_describe(schema, partition), schema->origin->table,
				   format != NULL ? format : "yyyy-MM-dd[ HH:mm:ss]"),
			errdetail("The table has the option \"partition.timestamp-format.strict\"."));
	map_put(strict->passed, partition->row, partition);
	MemoryContextSwitchTo(caller);
}

void
require_strict_partition(StrictPartitions *strict, const Value *fields)
{
	FieldArray keys = strict->schema->partition_keys;

	for (int i = 0; i < keys.count; i++)
		strict->key[i] = fields[keys.items[i]->position];
	binary_row_encode(&strict->row, keys, strict->key);
	if (map_get(strict->passed, bytes_of_buffer(&strict->row)) == NULL)
		admit_partition(strict);
}
