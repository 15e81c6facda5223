/*
 * The option record-level.expire-time: compacting a primary-key table drops its old records. As in
 * Java's RecordLevelExpire, they are dropped before the merge, and queries show them until then.
 */
#ifndef PAIMON_ACTION_RECORD_EXPIRY_H
#define PAIMON_ACTION_RECORD_EXPIRY_H

#include "read/plan/split.h"

/* An AND on the table's fields, which passes the records that have not expired; or else all. */
extern Filter *records_to_keep(const TableSchema *schema, bool drops_expired);

typedef enum ExpiredRecords
{
	EXPIRED_NONE,
	EXPIRED_UNKNOWN, /* a file has no statistics of the time field */
	EXPIRED_SOME
} ExpiredRecords;

/* By the manifests alone. The filter is the one above. */
extern ExpiredRecords find_expired_records(const TableView *view, Filter *unexpired,
										   const Split *split);

#endif
