/* Which options may change once a table exists. */
#include "table/option_checks.h"
#include "table/options.h"

static const char immutable_keys[] =
	"aggregation.remove-record-on-delete blob-descriptor-field blob-field blob-view-field "
	"bucket-function.type bucket-key data-evolution.enabled data-file.path-directory "
	"dynamic-bucket.initial-buckets force-lookup index-file-in-data-file-dir merge-engine "
	"partial-update.remove-record-on-delete partial-update.remove-record-on-sequence-group "
	"partition pk-clustering-override primary-key primary-key.nullable row-tracking.enabled "
	"rowkind.field sequence.snapshot-ordering video-frame-field";

/* Switching these off would give the files that are written another meaning. */
static const char one_way_keys[] =
	"data-evolution.nested-field.enabled ignore-delete ignore-update-before";

static bool
unhashes_buckets(OptionChange change)
{
	int64 count;

	return change.value == NULL ||
		   (parse_integer(change.value, &count) && count == UNHASHED_BUCKETS);
}

static void
check_change_beside_data(const TableSchema *before, OptionChange change)
{
	const char *key = change.key;
	bool was_on = option_is(before, key, "true");
	bool is_on = change.value != NULL && pg_strcasecmp(change.value, "true") == 0;
	bool is_bucket = strcmp(key, "bucket") == 0;
	const OptionRule rules[] = {
		{key, key_is_among(key, immutable_keys), "cannot be changed once the table has a snapshot"},
		{key, key_is_among(key, one_way_keys) && was_on && !is_on,
		 "cannot be switched off once the table has a snapshot"},
		{key, is_bucket && before->bucket_count == UNHASHED_BUCKETS,
		 "cannot be changed from -1 once the table has a snapshot"},
		{key, is_bucket && unhashes_buckets(change),
		 "cannot be removed or changed to -1 once the table has a snapshot"},
		{key,
		 strcmp(key, "deletion-vectors.enabled") == 0 && was_on != is_on &&
			 !option_is(before, "deletion-vectors.modifiable", "true"),
		 "cannot be changed once the table has a snapshot, unless \"deletion-vectors.modifiable\" is true already"},
		{key,
		 strcmp(key, "clustering.columns") == 0 &&
			 option_verbatim(before, "pk-clustering-override") != NULL,
		 "cannot be changed beside \"pk-clustering-override\""},
	};

	enforce_option_rules(before, rules, lengthof(rules));
}

void
check_option_change(const TableSchema *before, OptionChange change, bool has_snapshots)
{
	if (strcmp(change.key, "type") == 0)
		fail_option(before->origin->table, change.key, "cannot be changed");
	if (has_snapshots)
		check_change_beside_data(before, change);
}
