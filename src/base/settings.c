#include "base/settings.h"

Settings settings;

size_t
query_memory_limit(void)
{
	return (size_t) work_mem * 1024;
}

size_t
maintenance_memory_limit(void)
{
	return (size_t) maintenance_work_mem * 1024;
}
