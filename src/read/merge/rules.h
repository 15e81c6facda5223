/* What a table's options say about merging, worked out once for the columns of a scan. */
#ifndef PAIMON_READ_MERGE_RULES_H
#define PAIMON_READ_MERGE_RULES_H

#include "read/merge/aggregator.h"

/* Partial update: columns that change together, when their ordering columns do not go back. */
typedef struct SequenceGroup
{
	IntegerArray ordering;
	IntegerArray covered;
	bool removes_on_delete;
} SequenceGroup;

/* A record is a Value for each of the columns. The integers below are places among them. */
typedef struct MergeRules
{
	const TableSchema *schema;
	FieldArray columns;
	IntegerArray keys;
	IntegerArray sequence_fields;
	bool descending;
	int sequence;
	int kind;

	bool ignores_deletes;
	bool removes_on_delete;

	/*
	 * Compaction has looked up older versions, so a record above level 0 contains those below it.
	 */
	bool levels_are_cumulative;

	bool applies_lone_records; /* those of level 0; the caller sets it */

	Aggregator **aggregators; /* by column; NULL where there is none */
	ArrayOf(SequenceGroup *) groups;
	bool *grouped; /* by column */
} MergeRules;

/* The rules' columns are the given ones, followed by any others that merging needs. */
extern MergeRules *merge_rules_create(const TableSchema *schema, FieldArray columns);

#endif
