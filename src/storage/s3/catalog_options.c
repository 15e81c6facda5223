#include "storage/s3/catalog_options.h"

#include "base/json.h"
#include "storage/object/dialect.h"
#include "storage/s3/config.h"

/* Java takes each of these for the last (S3FileIO.CONFIG_PREFIXES). */
static const char *const s3_prefixes[] = {"s3.", "s3a.", "fs.s3a."};

/* The options by which Java's file systems take their keys. */
#define MAX_SPELLINGS 6
typedef const char *const Spellings[MAX_SPELLINGS];

static Spellings id_names = {"s3.access-key",	  "s3.access.key",	   "s3a.access.key",
							 "fs.s3a.access-key", "fs.s3a.access.key", "fs.oss.accessKeyId"};
static Spellings secret_names = {"s3.secret-key",	  "s3.secret.key",
								 "s3a.secret.key",	  "fs.s3a.secret-key",
								 "fs.s3a.secret.key", "fs.oss.accessKeySecret"};
static Spellings session_names = {"s3.session.token", "s3.session-token", "s3a.session.token",
								  "fs.s3a.session.token", "fs.oss.securityToken"};

typedef struct BucketOptions
{
	const json_t *grant;
	const json_t *config;
	const char *bucket;
} BucketOptions;

static const char *
find_key(const json_t *options, Spellings names)
{
	for (int i = 0; i < MAX_SPELLINGS && names[i] != NULL; i++)
	{
		const char *value = json_string_value(json_object_get(options, names[i]));

		if (value != NULL && *value != '\0')
			return pstrdup(value);
	}
	return NULL;
}

bool
s3_accepts_grant(const json_t *grant)
{
	if (find_key(grant, id_names) == NULL || find_key(grant, secret_names) == NULL)
		return false;

	/*
	 * Both go into headers, so fail now if they have a control character. libcurl would not check
	 * the id, and the first request with the token could be one of an abort, which must not fail.
	 */
	(void) http_header_line("Authorization", find_key(grant, id_names));
	if (find_key(grant, session_names) != NULL)
		(void) http_header_line("x-amz-security-token", find_key(grant, session_names));
	return true;
}

/* NULL if it is absent or blank. */
static const char *
find_option(const BucketOptions *options, const char *name)
{
	const char *value = json_string_value(json_object_get(options->grant, name));

	if (value == NULL)
		value = json_string_value(json_object_get(options->config, name));
	return value != NULL && *string_trim(value) != '\0' ? string_trim(value) : NULL;
}

static const char *
find_with_any_prefix(const BucketOptions *options, const char *name)
{
	const BucketOptions grant_alone = {options->grant};
	const char *value = NULL;

	for (size_t i = 0; i < lengthof(s3_prefixes) && value == NULL; i++)
		value = find_option(&grant_alone, psprintf("%s%s", s3_prefixes[i], name));
	for (size_t i = 0; i < lengthof(s3_prefixes) && value == NULL; i++)
		value = find_option(options, psprintf("%s%s", s3_prefixes[i], name));
	return value;
}

/* A bucket's own option comes first. Hadoop has renamed some; the former name may be NULL. */
static const char *
find_s3_option(const BucketOptions *options, const char *name, const char *former_name)
{
	const char *scopes[] = {psprintf("bucket.%s.", options->bucket), ""};
	const char *value = NULL;

	for (size_t i = 0; i < lengthof(scopes) && value == NULL; i++)
	{
		value = find_with_any_prefix(options, psprintf("%s%s", scopes[i], name));
		if (value == NULL && former_name != NULL)
			value = find_with_any_prefix(options, psprintf("%s%s", scopes[i], former_name));
	}
	return value;
}

/* Is the URL AWS's own, for all regions or for that of the config, which has no endpoint? */
static bool
is_at_aws(const S3Config *config, const char *url)
{
	const char *host = strstr(url, "://");

	return pg_strcasecmp(host, "://s3.amazonaws.com") == 0 ||
		   pg_strcasecmp(host, strstr(s3_endpoint(config), "://")) == 0;
}

/* An address from the catalog is never followed: only a superuser says where requests go. */
static void
require_intended_store(const char *table, const BucketOptions *options, const S3Config *config)
{
	const char *named = find_s3_option(options, "endpoint", NULL);
	bool has_oss_keys = json_object_get(options->grant, "fs.oss.accessKeyId") != NULL;
	const char *url;

	if (config->endpoint != NULL || (named == NULL && !has_oss_keys))
		return;
	if (named == NULL)
		named = find_option(options, "fs.oss.endpoint");
	url = named != NULL ? endpoint_url(named) : NULL;
	if (url != NULL && is_at_aws(config, url))
		return;
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("the catalog has Paimon table \"%s\" on a store that the server does not name",
			   table),
		url != NULL
			? errdetail(
				  "The catalog names the endpoint %s, but the keys would go to AWS's for the server's region.",
				  url)
			: errdetail("The keys are for another store, but would go to AWS."),
		errhint(
			"If that store may have the keys, set the server's option \"endpoint\" to its address."));
}

/* We reach OSS through its S3 interface, which could ignore the headers that these stand for. */
static const char *
find_oss_encryption(const BucketOptions *options)
{
	static const char *const names[] = {
		"fs.oss.server-side-encryption", "fs.oss.server-side-encryption-algorithm",
		"fs.oss.server-side-encryption-key-id", "fs.oss.server-side-data-encryption"};

	for (size_t i = 0; i < lengthof(names); i++)
		if (find_option(options, names[i]) != NULL)
			return names[i];
	return NULL;
}

static S3Encryption
unmet(const char *kind)
{
	return (S3Encryption){.unmet = psprintf("the encryption %s that the catalog asks for", kind)};
}

/* No value is shown, because an encryption key can be a secret. */
static S3Encryption
choose_encryption(const BucketOptions *options, const S3Config *config)
{
	const char *method =
		find_s3_option(options, "encryption.algorithm", "server-side-encryption-algorithm");
	const char *oss_option = find_oss_encryption(options);

	if (oss_option != NULL)
		return unmet(psprintf("by \"%s\"", oss_option));
	if (method == NULL)
		return (S3Encryption){0};
	if (config->is_oss)
		return unmet("on OSS");
	if (pg_strcasecmp(method, "AES256") == 0)
		return (S3Encryption){"AES256"};
	if (pg_strcasecmp(method, "SSE-C") == 0)
		return unmet("with a customer's key (SSE-C)");
	if (pg_strcasecmp(method, "SSE-KMS") != 0 && pg_strcasecmp(method, "DSSE-KMS") != 0)
		return unmet("other than AES256, SSE-KMS and DSSE-KMS");

	/*
	 * The headers for these have names that start with that of the method's header, and
	 * libcurl 7.88 signs such a pair wrongly.
	 */
	if (find_s3_option(options, "encryption.key", "server-side-encryption.key") != NULL)
		return unmet("with a named KMS key");
	if (find_s3_option(options, "encryption.context", NULL) != NULL)
		return unmet("with a KMS context");
	return (S3Encryption){pg_strcasecmp(method, "SSE-KMS") == 0 ? "aws:kms" : "aws:kms:dsse"};
}

void
s3_follow_catalog(void *s3_config, const char *warehouse, const CatalogStoreOptions *catalog)
{
	S3Config *config = s3_config;
	MemoryContext context = context_create("Paimon store options");
	MemoryContext caller = MemoryContextSwitchTo(context);
	const json_t *grant = catalog->grant;
	BucketOptions options = {
		grant, catalog->config,
		string_starts_with(warehouse, S3_PATH_PREFIX) ? object_bucket(warehouse) : ""};
	S3Encryption encryption;

	require_intended_store(catalog->table, &options, config);
	encryption = choose_encryption(&options, config);
	MemoryContextSwitchTo(caller);
	config->encryption = (S3Encryption){encryption.method, string_copy_if_any(encryption.unmet)};
	if (grant != NULL)
		config->keys = (S3Keys){find_key(grant, id_names), find_key(grant, secret_names),
								find_key(grant, session_names)};
	MemoryContextDelete(context);
}
