/*
 * An SQL function whose arguments change gets a new name in C. A connection keeps the library that
 * it has loaded, and an older one must fail to find the function rather than misread its arguments:
 * version 0.1 takes the last for dry_run. The former names serve until the extension is updated.
 */
#include "fdw/common/sql_function.h"

#define SQL_FUNCTION_OF_VERSION(name, version)                                                     \
	extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS);                                               \
	PGDLLEXPORT Datum name##_##version(PG_FUNCTION_ARGS);                                          \
	Datum name##_##version(PG_FUNCTION_ARGS)                                                       \
	{                                                                                              \
		return name(fcinfo);                                                                       \
	}                                                                                              \
	PG_FUNCTION_INFO_V1(name##_##version)

SQL_FUNCTION_OF_VERSION(paimon_drop_partition, 0_2);
SQL_FUNCTION_OF_VERSION(paimon_restore_partition, 0_2);
SQL_FUNCTION_OF_VERSION(paimon_expire_snapshots, 0_2);
SQL_FUNCTION_OF_VERSION(paimon_delete_where, 0_2);
SQL_FUNCTION_OF_VERSION(paimon_rescale, 0_2);
SQL_FUNCTION_OF_VERSION(paimon_expire_partitions, 0_2);
