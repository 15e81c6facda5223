/* What the planner hands to the executor in ForeignScan.fdw_private. */
#ifndef PAIMON_FDW_EXEC_SCAN_PRIVATE_H
#define PAIMON_FDW_EXEC_SCAN_PRIVATE_H

#include "base/base.h"

/*
 * Positions in that list. A plan may be cached, so it holds no snapshot, schema or file: the
 * executor finds those each time it starts.
 */
typedef enum ScanPrivate
{
	SCAN_RELATION,	 /* Integer: the foreign table's OID */
	SCAN_ATTRIBUTES, /* integer list: the columns that the output and the local quals need */
	SCAN_CONDITIONS, /* see fdw/expr/condition.h; their operands are in fdw_exprs */
	SCAN_JOIN_KEY,	 /* NIL, or an integer list: a column, and the parameter for its JoinKeys */
	SCAN_LIMIT,		 /* Integer: no more rows than this will be fetched; 0 if that is not known */
	SCAN_USER,		 /* Integer: whose user mapping applies; InvalidOid for the current user's */
	SCAN_BEHIND_BARRIER, /* Boolean: row security or a security barrier lies above the scan */
	SCAN_CLAUSES		 /* for EXPLAIN of an aggregate: the pushed clauses, with varno 1 */
} ScanPrivate;

#endif
