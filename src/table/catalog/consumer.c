#include "table/catalog/consumer.h"

StringArray
consumer_names(const Table *table)
{
	return table_list_names(table, table->branch_root, "consumer", "consumer-");
}

bool
consumer_read(const Table *table, const char *name, int64 *next_snapshot_id)
{
	const Origin *origin =
		table_file(table, table->branch_root, "consumer", psprintf("consumer-%s", name));
	Bytes text = table_read_settled(table, origin);

	/*
	 * A consumer named "a/b" is listed as "a", a folder. On an object store that reads as a missing
	 * file, and taking the consumer for gone would let its snapshots expire.
	 */
	if (text.data == NULL && storage_has_folder(table->catalog.storage, origin))
		fail_damaged(origin, "it is not a regular file");
	if (text.data == NULL)
		return false;
	*next_snapshot_id = member_integer(document_parse(text, origin), "nextSnapshot", origin);
	return true;
}
