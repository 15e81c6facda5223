/*
 * The registry of Paimon's table options: one row for each, in table/options/option_list.h.
 *
 * Paimon has hundreds of options, and any job can set one on a table that we read. Overlooking one
 * can give wrong rows without any error. So each row says, for each operation, that we honour the
 * option, that the option rules the operation out, or that it makes no difference.
 *
 * The row is the only place that spells an option's key, old names, type and default. Code names an
 * option by its TableOptionId. The rows also decide whether paimon.set_options() may change an
 * option. Rules about several options at once are code, in table/schema/.
 */
#ifndef PAIMON_TABLE_OPTIONS_OPTION_REGISTRY_H
#define PAIMON_TABLE_OPTIONS_OPTION_REGISTRY_H

#include "table/options/operation.h"

typedef enum TableOptionId
{
#define OPTION(id, ...) id,
#include "table/options/option_list.h"
#undef OPTION
	TABLE_OPTION_COUNT
} TableOptionId;

typedef enum OptionType
{
	VALUE_TEXT,
	VALUE_BOOLEAN,
	VALUE_INT,
	VALUE_LONG,
	VALUE_REAL,
	VALUE_DURATION,
	VALUE_SIZE,
	VALUE_ENUM,
	VALUE_BUCKET_COUNT,
	VALUE_TIGHT_LIST, /* columns, with no spaces around the commas */
	VALUE_STATS_MODE,
	VALUE_STATS_MODE_BY_LEVEL,
	VALUE_CODEC_BY_LEVEL
} OptionType;

/*
 * When an option may change (Java's SchemaManager). With any but ALTER_FREELY, the change also
 * fails the commit of a transaction that wrote its files before it.
 */
typedef enum Alteration
{
	ALTER_FREELY,
	ALTER_CONFLICTS,
	ALTER_ONLY_ON,	   /* once there is a snapshot, it cannot be switched off */
	ALTER_BEFORE_DATA, /* once there is a snapshot, it cannot change */
	ALTER_NEVER
} Alteration;

/*
 * Kinds of stored data whose meaning depends on an option, so that a new value would have them
 * misread. action/stored_meaning.c looks for each kind.
 */
typedef enum StoredData
{
	STORED_PARTITION_FOLDERS = 1 << 0,
	STORED_PENDING_FILES = 1 << 1, /* those of the postponed bucket */
	STORED_RECORD_ORDER = 1 << 2,  /* of records that are not merged yet, as are the next two */
	STORED_COLUMN_MERGING = 1 << 3,
	STORED_RETRACTIONS = 1 << 4,
	STORED_LEVELS = 1 << 5,			  /* which are read, and whether one includes those below it */
	STORED_DELETION_VECTORS = 1 << 6, /* deletion vectors */
	STORED_ORC_TIMES = 1 << 7,
	STORED_COLUMN_NAMES = 1 << 8, /* in files that were adopted from another table format */
	STORED_COUNTED_ROWS = 1 << 9, /* of Paimon 0.4's tables with a changelog and no primary key */
	STORED_MANIFESTS = 1 << 10
} StoredData;

typedef enum TableClass
{
	ALL_TABLES,
	KEYLESS_TABLES,
	PARTITIONED_TABLES
} TableClass;

#define MAX_OLD_KEYS 3

/* A member that lists values or keys separates them by spaces. */
typedef struct TableOption
{
	const char *key;
	const char *default_value;			/* or NULL */
	const char *choices;				/* of an enum */
	const char *old_keys[MAX_OLD_KEYS]; /* Java falls back on these, in this order */
	OptionType type;

	/* An operation in neither set ignores the option. */
	OperationSet honoured_by;
	OperationSet rules_out;
	TableClass only_for;  /* the tables in which it rules anything out */
	const char *harmless; /* values that, like the default, rule nothing out */
	bool is_for_one_job;  /* it is meant as a query's hint, so we advise removing it */

	/*
	 * We cannot check a value as Java would. So we do not set the option, nor, while it is set,
	 * change the options that Java checks against it.
	 */
	bool is_java_only;
	const char *settable;		/* values that we do set, besides the default */
	const char *entangled_keys; /* those other options */

	Alteration if_altered;
	uint32 describes; /* StoredData bits: no change while the table has such data */
} TableOption;

extern const TableOption table_options[TABLE_OPTION_COUNT];

/* Finds an option by its key or an old one. NULL for a key that Paimon does not know. */
extern const TableOption *table_option_find(const char *key);

/* Is this one of the option's names? */
extern bool option_has_key(const TableOption *option, const char *key);

/* Is the value absent (NULL or blank), the default, or one of the harmless ones? */
extern bool option_is_harmless(const TableOption *option, const char *value);

/* Does a change to this key spoil the files that a transaction has written before it? */
extern bool option_change_conflicts(const char *key);

/*
 * Each takes a list with spaces between its words. Keys match exactly, except that one "*" in a
 * pattern stands for any text. Values match in any letter case.
 */
extern bool key_is_among(const char *key, const char *patterns);
extern bool value_is_among(const char *value, const char *choices);

#endif
