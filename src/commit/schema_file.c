#include "commit/schema_file.h"

#include "table/catalog/catalog.h"

void
schema_publish(const Table *table, const TableSchema *schema, bool *may_be_visible)
{
	bool visible_before = *may_be_visible;

	if (table->catalog.methods->publish_schema(table, schema, may_be_visible))
		return;
	*may_be_visible = visible_before;
	ereport(
		ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
		errmsg(
			"could not commit to Paimon table \"%s\": it was altered after this transaction read it",
			table->name),
		errhint("Run the transaction again."));
}
