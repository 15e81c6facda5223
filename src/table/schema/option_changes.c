/* Which values an option may be given, and whether it may change once a table exists. */
#include "table/schema/option_checks.h"

static void
warn_if_misspelled(const char *table, const char *key)
{
	char *clean = string_trim(key);
	const TableOption *meant;

	for (char *c = clean; *c != '\0'; c++)
		*c = (char) (*c == '_' ? '-' : pg_ascii_tolower(*c));
	meant = table_option_find(clean);

	/* The keys of one column have its name, in which case and underscores count. */
	if (meant != NULL && !string_starts_with(meant->key, "fields.*"))
		ereport(WARNING, errmsg("option \"%s\" of Paimon table \"%s\" has no effect", key, table),
				errhint("Paimon spells it \"%s\".", clean));
}

/*
 * Java reads "1 M" as a minute and "7" as milliseconds (TimeUtils), and would then expire at once
 * what was meant to stay for months or days.
 */
static void
check_duration_unit(const char *table, OptionChange change)
{
	const char *text = string_trim(change.value);
	const char *unit = string_trim(text + strspn(text, "0123456789"));

	if (strcmp(unit, "M") == 0)
		fail_option(table, change.key,
					"must be in \"min\" or \"d\": \"%s\" could mean minutes or months", text);
	if (*unit == '\0' &&
		key_is_among(change.key, "partition.expiration-time record-level.expire-time"))
		fail_option(table, change.key,
					"must have a unit, such as \"d\": Paimon takes \"%s\" as milliseconds", text);
}

void
check_option_value(const char *table, OptionChange change)
{
	const TableOption *option = table_option_find(change.key);
	const char *expected;

	if (option == NULL)
	{
		warn_if_misspelled(table, change.key);
		return;
	}
	expected = option_expectation(option, change.value);
	if (expected != NULL)
		fail_option(table, change.key, "must be %s, not \"%s\"", expected, change.value);
	if (option->type == VALUE_DURATION)
		check_duration_unit(table, change);
	if (option->is_java_only && !value_is_among(change.value, option->default_value) &&
		!value_is_among(change.value, option->settable))
		fail_unsupported("define", table, "setting its option \"%s\"%s", change.key,
						 option->default_value != NULL ? psprintf(" to \"%s\"", change.value) : "");
}

/*
 * The options that Java checks against a column of this type, by rules that we do not know. This is
 * to a column what TableOption.entangled_keys is to an option.
 */
static const char *
keys_entangled_with(const TableSchema *schema, const DataType *type)
{
	bool has_blobs = type->kind == TYPE_BLOB ||
					 (type->kind == TYPE_ARRAY && type->members.items[0].type->kind == TYPE_BLOB);

	if (has_blobs && schema_has_primary_key(schema))
		return "bucket-key changelog-producer fields.* ignore-delete merge-engine sequence.field";
	if (has_blobs)
		return "data-evolution.enabled";
	if (!type_is_scalar(type) || (type->kind >= TYPE_TIME && type->precision > type->scale) ||
		(type_is_timestamp(type) && type->layout == LAYOUT_WIDE))
		return "changelog-file.format file.format";
	return NULL;
}

static void
refuse_entangled_option(const TableSchema *after, const char *key)
{
	const char *table = after->origin->table;
	StringArray others = option_keys(after);

	array_each(other, others)
	{
		const TableOption *option = table_option_find(other);

		CHECK_FOR_INTERRUPTS();
		if (option != NULL && key_is_among(key, option->entangled_keys) &&
			!option_is_harmless(option, stored_option(after, other)))
			fail_unsupported("alter", table, "changing its option \"%s\" beside \"%s\"", key,
							 other);
	}
	array_each(field, after->fields)
		if (key_is_among(key, keys_entangled_with(after, &field->type)))
			fail_unsupported("alter", table,
							 "changing its option \"%s\" beside column \"%s\" of type %s", key,
							 field->name, field->type.name);
}

/* Unlike option_boolean(), this does not fail on a bad value, which the change may be mending. */
static bool
is_on(const TableSchema *schema, TableOptionId id)
{
	return value_is_among(option_string(schema, id), "true");
}

/* As Java's SchemaManager, which however overlooks an option's old names. */
static void
check_change_beside_data(const TableSchema *before, const TableSchema *after, TableOptionId id)
{
	Alteration alteration = table_options[id].if_altered;

	/*
	 * Java's caution is about the levels of a key's records, which an append table does not have.
	 */
	bool may_get_vectors = after->deletion_vectors && before->bucket_mode == BUCKETS_UNAWARE;
	const OptionRule rules[] = {
		{id, alteration == ALTER_ONLY_ON && is_on(before, id) && !is_on(after, id),
		 "cannot be switched off once the table has a snapshot"},
		{id, id == OPTION_BUCKET && before->bucket_count == UNHASHED_BUCKETS,
		 "cannot be changed from -1 once the table has a snapshot"},
		{id, id == OPTION_BUCKET && after->bucket_count == UNHASHED_BUCKETS,
		 "cannot be changed to -1 once the table has a snapshot"},
		{id,
		 id == OPTION_DELETION_VECTORS_ENABLED &&
			 before->deletion_vectors != after->deletion_vectors && !may_get_vectors &&
			 !is_on(before, OPTION_DELETION_VECTORS_MODIFIABLE),
		 "cannot be changed once the table has a snapshot, unless \"deletion-vectors.modifiable\" is true already"},
		{id,
		 id == OPTION_CLUSTERING_COLUMNS && option_is_set(before, OPTION_PK_CLUSTERING_OVERRIDE),
		 "cannot be changed beside \"pk-clustering-override\""},
	};

	enforce_option_rules(before, rules, lengthof(rules));
}

void
check_option_request(const TableSchema *before, OptionChange change, bool has_snapshots)
{
	const TableOption *option = table_option_find(change.key);
	const char *table = before->origin->table;
	const char *old_value = stored_option(before, change.key);

	if (option == NULL)
		return;

	/* A value that Java cannot parse, such as the "type" of an old Flink catalog, may go. */
	if (option->if_altered == ALTER_NEVER &&
		(old_value == NULL || option_expectation(option, old_value) == NULL))
		fail_option(table, change.key, "cannot be changed");
	if (option->if_altered == ALTER_BEFORE_DATA && has_snapshots)
		fail_option(table, change.key, "cannot be changed once the table has a snapshot");
	if (option == &table_options[OPTION_BUCKET] && has_snapshots && change.value == NULL)
		fail_option(table, change.key, "cannot be removed once the table has a snapshot");
}

void
check_option_change(const TableSchema *before, const TableSchema *after, const char *key,
					bool has_snapshots)
{
	const TableOption *option = table_option_find(key);

	if (option != NULL && has_snapshots)
		check_change_beside_data(before, after, (TableOptionId) (option - table_options));
	refuse_entangled_option(after, key);
}
