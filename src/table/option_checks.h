/* Refuses the options that Java Paimon 2.1 would refuse, before they reach a schema file. */
#ifndef PAIMON_TABLE_OPTION_CHECKS_H
#define PAIMON_TABLE_OPTION_CHECKS_H

#include "table/schema.h"

typedef struct OptionChange
{
	const char *key;
	const char *value; /* NULL removes the key */
} OptionChange;

typedef ArrayOf(OptionChange) OptionChangeArray;

typedef struct OptionRule
{
	const char *key;
	bool is_broken;
	const char *cause;
} OptionRule;

/* Returns false for a key whose type is not known. Java keeps any key, and so do we. */
extern bool check_option_value(const char *table, OptionChange change);

extern void check_option_change(const TableSchema *before, OptionChange change, bool has_snapshots);
extern void check_option_mixes(const TableSchema *schema);
extern void check_merge_options(const TableSchema *schema);

/* These fail with 0A000 where we do not know Java's rules. */
extern void refuse_unchecked_option(const char *table, OptionChange change);
extern void refuse_entangled_option(const TableSchema *after, const char *key);

/* 22023. The format gives the cause. */
extern void fail_option(const char *table, const char *key, const char *format, ...)
	pg_attribute_printf(3, 4) pg_attribute_noreturn();
extern void enforce_option_rules(const TableSchema *schema, const OptionRule *rules, size_t count);

/* Both lists are separated by spaces. In a pattern, one "*" stands for any text. */
extern bool key_is_among(const char *key, const char *patterns);
extern bool value_is_among(const char *value, const char *choices);

/* The columns of a comma-separated list in which, as for Java, spaces belong to the names. */
extern FieldArray option_fields_untrimmed(const TableSchema *schema, const char *key,
										  const char *list);

#endif
