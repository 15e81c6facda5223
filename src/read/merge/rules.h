/* What a table's options say about merging, worked out once for the columns of a scan. */
#ifndef PAIMON_READ_MERGE_RULES_H
#define PAIMON_READ_MERGE_RULES_H

#include "read/merge/aggregator.h"

/*
 * For partial-update: columns that a record changes together, unless its ordering columns are older
 * than the row's. The option "fields.<ordering>.sequence-group" lists the covered ones.
 */
typedef struct SequenceGroup
{
	IntegerArray ordering;
	IntegerArray covered;
	bool removes_on_delete;
} SequenceGroup;

/* A record is a Value for each of the columns. The integers below are indexes among those. */
typedef struct MergeRules
{
	const TableSchema *schema;
	FieldArray columns;
	IntegerArray keys;			  /* the primary key, without the partition columns */
	IntegerArray sequence_fields; /* "sequence.field", which outranks the sequence number */
	bool descending;			  /* the least value of those is the newest */
	int sequence;				  /* _SEQUENCE_NUMBER */
	int kind;					  /* _VALUE_KIND, a RowKind */

	bool ignores_deletes;
	bool removes_on_delete; /* a DELETE removes the row, instead of retracting its values */

	/*
	 * Compaction has looked up each key's older record and merged it in. So a record above level 0
	 * already contains those of all higher levels, which are older.
	 */
	bool levels_are_cumulative;

	bool applies_lone_records; /* set by the caller: see applies_lone_records() in read/scan.c */

	Aggregator **aggregators; /* by column; NULL where there is none */
	ArrayOf(SequenceGroup *) groups;
	bool *grouped; /* by column: is it in a sequence group? */
} MergeRules;

/* The rules' columns are the given ones, followed by any others that merging needs. */
extern MergeRules *merge_rules_create(const TableSchema *schema, FieldArray columns);

#endif
