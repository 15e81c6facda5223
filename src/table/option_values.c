/* The types of Paimon's options. Java parses most values only when a job needs them. */
#include "table/option_checks.h"
#include "table/options.h"

static const char boolean_keys[] =
	"add-column-before-partition aggregation.remove-record-on-delete "
	"alter-column-null-to-not-null.disabled async-file-write blob-as-descriptor "
	"blob-compaction.enabled bucket-append-ordered changelog-producer.ignore-delete "
	"changelog-producer.ignore-update-before changelog-producer.lookup-wait "
	"changelog-producer.row-deduplicate clustering.incremental "
	"clustering.incremental.optimize-write commit.discard-duplicate-files "
	"commit.force-compact commit.force-create-snapshot commit.strict-mode.enabled "
	"compaction.force-rewrite-all-files compaction.force-up-level-0 "
	"compaction.skip-expired-partitions consumer.changelog-only consumer.ignore-progress "
	"data-evolution.compaction.rewrite-row-ids data-evolution.compaction.split-large-files "
	"data-evolution.enabled data-evolution.row-sidecar.enabled "
	"data-evolution.write-cols-optimization.enabled data-file.thin-mode "
	"deduplicate.ignore-delete delete.force-produce-changelog deletion-vectors.bitmap64 "
	"deletion-vectors.enabled deletion-vectors.merge-on-read deletion-vectors.modifiable "
	"disable-explicit-type-casting dynamic-partition-overwrite "
	"end-input.check-partition-expire fields.*.distinct fields.*.ignore-retract "
	"file-index.read.enabled file.suffix.include.compression first-row.ignore-delete "
	"force-lookup global-index.enabled ignore-delete ignore-update-before "
	"index-file-in-data-file-dir key-value.sequence_number.enabled lookup-wait "
	"lookup.cache.bloom.filter.enabled lookup.remote-file.enabled manifest-sort.enabled "
	"manifest.delete-file-drop-stats manifest.merge-optimize.enabled "
	"manifest.merge.skip-on-write-only manifest.sidecar.enabled metadata.stats-dense-store "
	"metastore.partitioned-table overwrite-upgrade partial-update.ignore-delete "
	"partial-update.remove-record-on-delete partition.end-input-to-done partition.legacy-name "
	"partition.timestamp-format.strict postpone.batch-write-fixed-bucket row-tracking.enabled "
	"row-tracking.partition-group-on-commit scan.ignore-corrupt-files scan.ignore-lost-files "
	"scan.plan-sort-partition sequence.snapshot-ordering snapshot.clean-empty-directories "
	"snapshot.expire.clean-empty-directories snapshot.ignore-empty-commit "
	"streaming-read-append-overwrite streaming-read-overwrite "
	"table-read.sequence-number.enabled tag.automatic-completion tag.create-success-file "
	"tag.time-expire-enabled visibility-callback.enabled write-buffer-for-append "
	"write-buffer-spillable write-only write.compaction-skip";

static const char int_keys[] =
	"changelog.num-retained.max changelog.num-retained.min "
	"clustering.history-partition.limit commit.max-retries compaction.file-num-limit "
	"compaction.max-size-amplification-percent compaction.min.file-num "
	"compaction.offpeak-ratio compaction.offpeak.end.hour compaction.offpeak.start.hour "
	"compaction.size-ratio cross-partition-upsert.bootstrap-parallelism "
	"delete-file.thread-num dynamic-bucket.assigner-parallelism "
	"dynamic-bucket.initial-buckets dynamic-bucket.max-buckets file-operation.thread-num "
	"file.compression.zstd-level full-compaction.delta-commits "
	"local-sort.max-num-file-handles lookup-compact.max-interval "
	"lookup.merge-records-threshold manifest.merge-min-count "
	"metadata.stats-keep-first-n-columns num-levels num-sorted-run.compaction-trigger "
	"num-sorted-run.stop-trigger orc.write.batch-size partition.expiration-batch-size partition.expiration-max-num "
	"postpone.batch-write-fixed-bucket.max-parallelism "
	"postpone.batch-write-fixed-bucket.rescale-load-factor postpone.default-bucket-num "
	"read.batch-size scan.manifest.parallelism scan.max-splits-per-task snapshot.expire.limit "
	"snapshot.num-retained.max snapshot.num-retained.min sort-spill-threshold "
	"spill-compression.zstd-level tag.num-retained-max write-max-writers-to-spill "
	"write.batch-size";

static const char long_keys[] =
	"commit.last-safe-snapshot commit.strict-mode.last-safe-snapshot "
	"data-evolution.reassign.skip-contiguous-row-count dynamic-bucket.target-row-num "
	"lookup.cache-rows postpone.target-row-num-per-bucket scan.bounded.watermark "
	"target-file-row-num";

static const char real_keys[] =
	"compaction.delete-ratio-threshold compaction.small-file-ratio "
	"data-evolution.compaction.large-file-ratio lookup.cache.bloom.filter.fpp "
	"lookup.cache.high-priority-pool-ratio lookup.hash-load-factor";

static const char duration_keys[] =
	"changelog.time-retained clustering.history-partition.idle-to-full-sort "
	"commit.max-retry-wait commit.min-retry-wait commit.timeout "
	"compaction.optimization-interval consumer.expiration-time continuous.discovery-interval "
	"cross-partition-upsert.index-ttl lookup.cache-file-retention "
	"lookup.continuous.discovery-interval partition.expiration-check-interval "
	"partition.expiration-time partition.idle-time-to-report-statistic "
	"record-level.expire-time snapshot.time-retained snapshot.watermark-idle-timeout "
	"streaming.read.snapshot.delay tag.creation-delay tag.creation-period-duration "
	"tag.default-time-retained visibility-callback.check-interval visibility-callback.timeout";

static const char size_keys[] =
	"blob.target-file-size cache-page-size compaction.incremental-size-threshold "
	"compaction.total-size-threshold deletion-vector.index-file.target-size "
	"file-index.in-manifest-threshold file-reader-async-threshold file.block-size "
	"local-merge-buffer-size lookup.cache-max-disk-size lookup.cache-max-memory-size "
	"lookup.merge-buffer-size manifest-sort.max-rewrite-size "
	"manifest.full-compaction-threshold-size manifest.target-file-size page-size "
	"postpone.target-size-per-bucket sort-spill-buffer-size source.split.open-file-cost "
	"source.split.target-size target-file-size write-buffer-size "
	"write-buffer-spill.max-disk-size write.batch-memory";

static const struct
{
	const char *key;
	const char *choices;
} enumerations[] = {
	{"bucket-function.type", "default mod hive"},
	{"changelog-producer", "none input full-compaction lookup"},
	{"clustering.incremental.mode", "global-sort local-sort"},
	{"consumer.mode", "exactly-once at-least-once"},
	{"continuous-compaction.initial-scan-mode", "earliest latest"},
	{"lookup-compact", "radical gentle"},
	{"merge-engine", "deduplicate partial-update aggregation first-row"},
	{"partition.sink-strategy", "none hash partition_dynamic"},
	{"sequence.field.sort-order", "ascending descending"},
	{"snapshot.expire.execution-mode", "sync async"},
	{"sort-compaction.range-strategy", "size quantity"},
	{"sort-engine", "min-heap loser-tree"},
	{"tag.automatic-creation", "none process-time watermark batch"},
	{"tag.creation-period", "daily hourly two-hours"},
	{"tag.period-formatter", "with_dashes without_dashes without_dashes_and_spaces"},
	{"write.sequence-number-init-mode", "scan snapshot"},
};

static bool
is_boolean(const char *text)
{
	return value_is_among(text, "true false");
}

static bool
is_long(const char *text)
{
	int64 number;

	return parse_integer(text, &number);
}

static bool
is_int(const char *text)
{
	int64 number;

	return parse_integer(text, &number) && number == (int32) number;
}

static bool
is_bucket_count(const char *text)
{
	int64 count;

	return parse_integer(text, &count) && count >= POSTPONED_BUCKET && count != 0 &&
		   count <= PG_INT32_MAX;
}

static bool
is_real(const char *text)
{
	char *end;

	(void) strtod(text, &end);
	return end != text && *end == '\0' && text[strspn(text, "0123456789+-.eE")] == '\0';
}

static bool
is_duration(const char *text)
{
	int128 nanos;
	bool has_unit;

	return parse_duration(text, &nanos, &has_unit);
}

static bool
is_size(const char *text)
{
	int64 size;

	return parse_size(text, &size);
}

static bool
is_stats_mode(const char *text)
{
	static const char prefix[] = "truncate(";
	const char *digits;
	int64 length;

	if (pg_strncasecmp(text, prefix, strlen(prefix)) != 0 || !string_ends_with(text, ")"))
		return value_is_among(text, "none counts full");
	digits = pnstrdup(text + strlen(prefix), strlen(text) - strlen(prefix) - 1);
	return digits[0] != '+' && parse_integer(digits, &length) && length >= 1 &&
		   length <= PG_INT32_MAX;
}

/* Paimon 2.1 trims a bucket key's names, but 2.0 could not open the table. */
static bool
is_tight_list(const char *text)
{
	return strstr(text, ", ") == NULL && strstr(text, " ,") == NULL &&
		   strcmp(text, string_trim(text)) == 0;
}

static bool
is_word(const char *text)
{
	return text[0] != '\0' && strchr(text, ':') == NULL;
}

static bool
is_level_map(const char *text, bool (*accepts)(const char *))
{
	StringArray entries = string_split(text, ',');

	array_each(entry, entries)
	{
		const char *colon = strchr(entry, ':');

		if (colon == NULL || !is_int(pnstrdup(entry, colon - entry)) || !accepts(colon + 1))
			return false;
	}
	return entries.count > 0;
}

static bool
is_codec_by_level(const char *text)
{
	return is_level_map(text, is_word);
}

static bool
is_stats_mode_by_level(const char *text)
{
	return is_level_map(text, is_stats_mode);
}

static const struct
{
	const char *keys;
	bool (*accepts)(const char *text);
	const char *expected;
} value_types[] = {
	{"bucket", is_bucket_count, "a positive integer, -1 or -2"},
	{"bucket-key", is_tight_list, "a list of columns with no spaces around them"},
	{boolean_keys, is_boolean, "true or false"},
	{int_keys, is_int, "a 32-bit integer"},
	{long_keys, is_long, "an integer"},
	{real_keys, is_real, "a number"},
	{duration_keys, is_duration, "a duration, such as 7 d"},
	{size_keys, is_size, "a size, such as 128 mb"},
	{"metadata.stats-mode changelog-file.stats-mode fields.*.stats-mode", is_stats_mode,
	 "none, counts, truncate(n) or full"},
	{"metadata.stats-mode.per.level", is_stats_mode_by_level, "a list such as 0:none,1:counts"},
	{"file.compression.per.level", is_codec_by_level, "a list such as 0:lz4,1:zstd"},
};

static bool
is_typed_option(const char *key)
{
	for (size_t i = 0; i < lengthof(value_types); i++)
		if (key_is_among(key, value_types[i].keys))
			return true;
	for (size_t i = 0; i < lengthof(enumerations); i++)
		if (strcmp(key, enumerations[i].key) == 0)
			return true;
	return false;
}

static void
warn_if_misspelled(const char *table, const char *key)
{
	char *clean = string_trim(key);

	for (char *c = clean; *c != '\0'; c++)
		*c = (char) (*c == '_' ? '-' : pg_ascii_tolower(*c));

	/* The keys of one column have its name, in which case and underscores count. */
	if (!string_starts_with(clean, "fields.") && is_typed_option(clean))
		ereport(WARNING, errmsg("option \"%s\" of Paimon table \"%s\" has no effect", key, table),
				errhint("Paimon spells it \"%s\".", clean));
}

bool
check_option_value(const char *table, OptionChange change)
{
	for (size_t i = 0; i < lengthof(value_types); i++)
	{
		if (!key_is_among(change.key, value_types[i].keys))
			continue;
		if (!value_types[i].accepts(change.value))
			fail_option(table, change.key, "must be %s, not \"%s\"", value_types[i].expected,
						change.value);
		return true;
	}
	for (size_t i = 0; i < lengthof(enumerations); i++)
	{
		if (strcmp(change.key, enumerations[i].key) != 0)
			continue;
		if (!value_is_among(change.value, enumerations[i].choices))
			fail_option(table, change.key, "must be one of (%s), not \"%s\"",
						enumerations[i].choices, change.value);
		return true;
	}
	warn_if_misspelled(table, change.key);
	return false;
}
