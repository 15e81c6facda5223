#include "table/manifest/file_names.h"

#include "table/manifest/paths.h"
#include "table/schema/options.h"

#define UUID_SHAPE "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
#define UUID_LENGTH (sizeof(UUID_SHAPE) - 1)
#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"

/*
 * "managed" is left out: which .managed.blob files are needed is told by files that we do not read.
 */
#define EXTENSIONS                                                                                      \
	"parquet orc avro csv json lance vortex blob blobref video vector row index sidecar reassign-plan " \
	"zstd zst lz4 snappy gz gzip zlib deflate bz2 lzo none"

static bool
starts_with_uuid(const char *text)
{
	for (size_t i = 0; i < UUID_LENGTH; i++)
		if (UUID_SHAPE[i] == '-' ? text[i] != '-'
								 : text[i] == '\0' || strchr(HEX_DIGITS, text[i]) == NULL)
			return false;
	return true;
}

/* What follows the name's last UUID, or NULL. */
static const char *
after_uuid(const char *name)
{
	for (size_t end = strlen(name); end >= UUID_LENGTH; end--)
		if (starts_with_uuid(name + end - UUID_LENGTH))
			return name + end;
	return NULL;
}

bool
name_has_uuid(const char *name)
{
	return after_uuid(name) != NULL;
}

/*
 * Does it end as Paimon's names do: a UUID, a counter, any suffixes from restoring it, and known
 * extensions?
 */
static bool
has_generated_ending(const char *name)
{
	const char *rest = after_uuid(name);
	StringArray extensions;

	if (rest == NULL)
		return false;
	while (rest[0] == '-' && strspn(rest + 1, HEX_DIGITS) > 0)
		rest += 1 + strspn(rest + 1, HEX_DIGITS);
	if (rest[0] != '.')
		return rest[0] == '\0';
	if (string_ends_with(rest, ".lookup"))
		return true;
	extensions = string_split(rest + 1, '.');
	array_each(extension, extensions)
		if (!value_is_among(extension, EXTENSIONS))
			return false;
	return extensions.count > 0;
}

/* .<name>.<uuid>.tmp */
static bool
is_temporary(const char *name)
{
	const char *rest = after_uuid(name);

	return name[0] == '.' && rest != NULL && strcmp(rest, ".tmp") == 0;
}

/* As string_starts_with(), and on success moves the text past the prefix. */
static bool
skip(const char **text, const char *prefix)
{
	if (!string_starts_with(*text, prefix))
		return false;
	*text += strlen(prefix);
	return true;
}

/* Is the path a bucket's folder, or a partition's folder on the way to one? */
static bool
follow_data_folders(const TableSchema *schema, const char *path, bool *reaches_bucket)
{
	const char *data_folder = option_string(schema, OPTION_DATA_FILE_PATH_DIRECTORY);
	StringArray above = string_split(data_folder, '/');

	*reaches_bucket = false;
	array_each(part, above)
		if (part[0] != '\0' && !(skip(&path, part) && skip(&path, "/")))
			return false;
	array_each(key, schema->partition_keys)
	{
		if (!skip(&path, partition_folder_prefix(key)))
			return false;
		path += strcspn(path, "/");
		if (!skip(&path, "/"))
			return true;
	}
	*reaches_bucket = skip(&path, "bucket-") && path[0] != '\0' &&
					  (strcmp(path, "postpone") == 0 || path[strspn(path, DIGITS)] == '\0');
	return *reaches_bucket;
}

bool
is_data_folder(const TableSchema *schema, const char *path)
{
	bool is_bucket;

	return follow_data_folders(schema, path, &is_bucket);
}

static bool
is_branch_metadata_folder(const char *folder)
{
	if (skip(&folder, "branch/branch-"))
		folder += strcspn(folder, "/") + (strchr(folder, '/') != NULL);
	return key_is_among(folder, "snapshot schema tag consumer changelog jobs");
}

static bool
is_index_name(const char *name)
{
	return string_starts_with(name, "index-") || strstr(name, "-global-index-") != NULL;
}

bool
is_paimon_file(const TableSchema *schema, const char *path)
{
	const char *slash = strrchr(path, '/');
	const char *folder, *name;
	bool is_bucket;

	if (slash == NULL)
		return false;
	folder = pnstrdup(path, slash - path);
	name = slash + 1;
	if (is_branch_metadata_folder(folder))
		return is_temporary(name);
	if (!has_generated_ending(name))
		return false;
	if (strcmp(folder, "manifest") == 0)
		return string_starts_with(name, "manifest-") ||
			   string_starts_with(name, "index-manifest-") ||
			   (string_starts_with(name, "snapshot-") && string_ends_with(name, ".reassign-plan"));
	if (strcmp(folder, "statistics") == 0)
		return string_starts_with(name, "stat-");
	if (strcmp(folder, "index") == 0)
		return is_index_name(name);
	return follow_data_folders(schema, folder, &is_bucket) && is_bucket &&
		   (string_starts_with(name, "data-") || string_starts_with(name, "changelog-") ||
			string_starts_with(name, option_string(schema, OPTION_DATA_FILE_PREFIX)) ||
			string_starts_with(name, option_string(schema, OPTION_CHANGELOG_FILE_PREFIX)) ||
			is_index_name(name));
}
