#include "action/lookup/sequel.h"

bool
needs_sequel(const TableSchema *schema, PartitionChangeArray change)
{
	return false;
}

PartitionChangeArray
write_sequel(const TableView *view, PartitionChangeArray change, StagedFiles *staged)
{
	return (PartitionChangeArray){0};
}
