#include "table/schema/features.h"

void
require_listable(const TableSchema *schema)
{
	refuse(refusal_by_options(schema, OP_LIST));
}

void
require_readable(const TableSchema *schema)
{
	refuse(refusal_by_options(schema, OP_READ));
}

void
require_committable(const TableSchema *schema)
{
	refuse(refusal_by_options(schema, OP_COMMIT));
}
