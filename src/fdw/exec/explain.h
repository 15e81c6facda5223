/* What EXPLAIN shows of a scan. */
#ifndef PAIMON_FDW_EXEC_EXPLAIN_H
#define PAIMON_FDW_EXEC_EXPLAIN_H

#include "fdw/common/compat.h"

extern void paimonExplainForeignScan(ForeignScanState *node, ExplainState *explain);

#endif
