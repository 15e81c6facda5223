/*
 * Selects the partitions that have outlived their lifetime, as Java's NormalPartitionExpire does.
 */
#ifndef PAIMON_ACTION_EXPIRE_EXPIRE_H
#define PAIMON_ACTION_EXPIRE_EXPIRE_H

#include "action/expire/partition_clock.h"
#include "table/options/operation.h"
#include "table/view.h"

/* A member that is NULL, blank or NULL_INTEGER is taken from the table's options. */
typedef struct ExpiryRequest
{
	const char *lifetime;
	const char *strategy;
	ClockOptions clock;
	int64 max_count;
	int64 batch_size;
	int128 now_nanos; /* an instant */
} ExpiryRequest;

typedef struct ExpiredPartition
{
	const PartitionState *partition;
	int128 time_nanos; /* on the writers' wall clock */
	Bytes sort_text;
} ExpiredPartition;

typedef struct Expiry
{
	ArrayOf(ExpiredPartition) partitions; /* in Java's order */
	IfOvertaken if_overtaken;
	int64 batch_size; /* partitions for each snapshot; 0 for all in one */
} Expiry;

extern Expiry select_expired(const TableView *view, const ExpiryRequest *request);

#endif
