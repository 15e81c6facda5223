/* Which PostgreSQL type stands for which Paimon type. */
#ifndef PAIMON_FDW_DATUM_TYPES_H
#define PAIMON_FDW_DATUM_TYPES_H

#include "vector/type.h"

typedef struct SqlType
{
	Oid oid;
	int32 modifier;
} SqlType;

/* The type that IMPORT FOREIGN SCHEMA gives a column. */
extern SqlType sql_type_of(const DataType *type);
extern const char *sql_type_name(SqlType type);

/* Can a column of this type, which is no domain, hold every value unchanged? */
extern bool sql_type_holds(SqlType column, const DataType *type);

#endif
