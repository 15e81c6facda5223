/* The column "rowkind" of $audit_log. */
#ifndef PAIMON_READ_ROW_KINDS_H
#define PAIMON_READ_ROW_KINDS_H

#include "read/scan.h"

/* As scan_open(), for a spec that has row_kind_field. Kinds get their names after any merge. */
extern BatchSource *row_kind_scan_open(const ScanSpec *spec, SplitSupplier supplier,
									   void *argument);

#endif
