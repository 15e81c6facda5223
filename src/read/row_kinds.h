/* The column "rowkind" of $audit_log: +I, -U, +U or -D, as in Java's AuditLogTable. */
#ifndef PAIMON_READ_ROW_KINDS_H
#define PAIMON_READ_ROW_KINDS_H

#include "read/scan.h"

/*
 * As scan_open(), for a spec that has row_kind_field. Files store the kind as a number, so this
 * wraps a scan of that number, and applies the conditions on the text afterwards.
 */
extern BatchSource *row_kind_scan_open(const ScanSpec *spec, SplitSupplier supplier,
									   void *argument);

#endif
