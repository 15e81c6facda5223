/*
 * Refuses the options that Java Paimon 2.1 would refuse (SchemaValidation), before they reach a
 * schema file. A schema that Java rejects would stop every job on the table.
 */
#ifndef PAIMON_TABLE_SCHEMA_OPTION_CHECKS_H
#define PAIMON_TABLE_SCHEMA_OPTION_CHECKS_H

#include "table/schema/options.h"

typedef struct OptionChange
{
	const char *key;
	const char *value; /* NULL removes the key */
} OptionChange;

typedef ArrayOf(OptionChange) OptionChangeArray;

/* A row of a table of checks. The cause completes "option ... of Paimon table ...". */
typedef struct OptionRule
{
	TableOptionId option;
	bool is_broken;
	const char *cause;
} OptionRule;

/*
 * Checks a value by itself. Java keeps a key that it does not know, and so do we. 0A000 for an
 * option whose rules we do not know.
 */
extern void check_option_value(const char *table, OptionChange change);

/*
 * May the option change? Call the first for each change that is asked for, and the second once the
 * new schema is built, for each key that differs.
 */
extern void check_option_request(const TableSchema *before, OptionChange change,
								 bool has_snapshots);
extern void check_option_change(const TableSchema *before, const TableSchema *after,
								const char *key, bool has_snapshots);

/* Do the options go together? The first includes the second. */
extern void check_option_mixes(const TableSchema *schema);
extern void check_merge_options(const TableSchema *schema);

/* 22023. The format gives the cause. */
extern void fail_option(const char *table, const char *key, const char *format, ...)
	pg_attribute_printf(3, 4) pg_attribute_noreturn();

/* Fails with the first rule that is broken. */
extern void enforce_option_rules(const TableSchema *schema, const OptionRule *rules, size_t count);

/* The columns of a comma-separated list in which, as for Java, spaces belong to the names. */
extern FieldArray option_fields_untrimmed(const TableSchema *schema, const char *key,
										  const char *list);

#endif
