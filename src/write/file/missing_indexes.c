#include "write/file/missing_indexes.h"

#include "table/schema/file_index_options.h"
#include "table/schema/options.h"

/* Parquet's options name a column after a "#". Giving its number of values turns its filter on. */
static bool
asks_for_other_kind(const TableSchema *schema, const char *key)
{
	const char *format = option_string(schema, OPTION_FILE_FORMAT);
	const char *value = stored_option(schema, key);

	if (value == NULL || *string_trim(value) == '\0')
		return false;
	if (string_starts_with(key, "file-index."))
		return table_option_find(key) == &table_options[OPTION_FILE_INDEX_ANY] &&
			   string_ends_with(key, ".columns");
	if (pg_strcasecmp(format, "orc") == 0)
		return strcmp(key, "orc.bloom.filter.columns") == 0;
	return pg_strcasecmp(format, "parquet") == 0 &&
		   (string_starts_with(key, "parquet.bloom.filter.enabled")
				? pg_strcasecmp(string_trim(value), "true") == 0
				: string_starts_with(key, "parquet.bloom.filter.expected.ndv#"));
}

void
warn_of_missing_file_indexes(const TableSchema *schema)
{
	StringArray keys = option_keys(schema);
	StringInfo names = makeStringInfo();
	WantedIndexes wanted = wanted_file_indexes(schema);

	array_each(fault, wanted.faults)
		ereport(WARNING,
				errmsg("option \"%s\" of Paimon table \"%s\" %s", fault.key, schema->origin->table,
					   fault.cause),
				errdetail("New files lack that file index."),
				errhint("Correct the option with paimon.set_options()."));
	array_each(key, keys)
		if (asks_for_other_kind(schema, key))
			appendStringInfo(names, "%s\"%s\"", names->len > 0 ? ", " : "", key);
	if (names->len > 0)
		ereport(
			WARNING,
			errmsg("new files of Paimon table \"%s\" lack the file indexes asked for by %s",
				   schema->origin->table, names->data),
			errdetail(
				"Queries give the same rows, but cannot skip these files by an index or a Bloom filter."));
}
