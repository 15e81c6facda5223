#include "metastore/rest/store_options.h"

#include "table/schema/option_checks.h"

/* Java takes each of these for the last. */
static const char *const s3_prefixes[] = {"s3.", "s3a.", "fs.s3a."};

typedef struct StoreOptions
{
	const json_t *grant;
	const json_t *config;
	const char *bucket;
} StoreOptions;

/* NULL if it is absent or blank. */
static const char *
find_option(const StoreOptions *options, const char *name)
{
	const char *value = json_string_value(json_object_get(options->grant, name));

	if (value == NULL)
		value = json_string_value(json_object_get(options->config, name));
	return value != NULL && *string_trim(value) != '\0' ? string_trim(value) : NULL;
}

static const char *
find_with_any_prefix(const StoreOptions *options, const char *name)
{
	const StoreOptions grant_alone = {options->grant};
	const char *value = NULL;

	for (size_t i = 0; i < lengthof(s3_prefixes) && value == NULL; i++)
		value = find_option(&grant_alone, psprintf("%s%s", s3_prefixes[i], name));
	for (size_t i = 0; i < lengthof(s3_prefixes) && value == NULL; i++)
		value = find_option(options, psprintf("%s%s", s3_prefixes[i], name));
	return value;
}

/* A bucket's own option comes first. Hadoop has renamed some; the former name may be NULL. */
static const char *
find_s3_option(const StoreOptions *options, const char *name, const char *former_name)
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

/* An address from the catalog is never followed: only a superuser says where requests go. */
static void
require_intended_store(const Table *table, const StoreOptions *options, const ObjectStore *store)
{
	const char *named = find_s3_option(options, "endpoint", NULL);
	bool has_oss_keys = json_object_get(options->grant, "fs.oss.accessKeyId") != NULL;
	const char *url;

	if (store->endpoint != NULL || (named == NULL && !has_oss_keys))
		return;
	if (named == NULL)
		named = find_option(options, "fs.oss.endpoint");
	url = named != NULL ? endpoint_url(named) : NULL;
	if (url != NULL && store_is_at_aws(store, url))
		return;
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("the catalog has Paimon table \"%s\" on a store that the server does not name",
			   table->name),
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
find_oss_encryption(const StoreOptions *options)
{
	static const char *const names[] = {
		"fs.oss.server-side-encryption", "fs.oss.server-side-encryption-algorithm",
		"fs.oss.server-side-encryption-key-id", "fs.oss.server-side-data-encryption"};

	for (size_t i = 0; i < lengthof(names); i++)
		if (find_option(options, names[i]) != NULL)
			return names[i];
	return NULL;
}

static Encryption
unmet(const char *kind)
{
	return (Encryption){.unmet = psprintf("the encryption %s that the catalog asks for", kind)};
}

/* No value is shown, because an encryption key can be a secret. */
static Encryption
choose_encryption(const StoreOptions *options, const ObjectStore *store)
{
	const char *method =
		find_s3_option(options, "encryption.algorithm", "server-side-encryption-algorithm");
	const char *oss_option = find_oss_encryption(options);

	if (oss_option != NULL)
		return unmet(psprintf("by \"%s\"", oss_option));
	if (method == NULL)
		return (Encryption){0};
	if (store->is_oss)
		return unmet("on OSS");
	if (value_is_among(method, "AES256"))
		return (Encryption){"AES256"};
	if (value_is_among(method, "SSE-C"))
		return unmet("with a customer's key (SSE-C)");
	if (!value_is_among(method, "SSE-KMS DSSE-KMS"))
		return unmet("other than AES256, SSE-KMS and DSSE-KMS");

	/* Their headers' names extend the method's, and libcurl 7.88 signs such a pair wrongly. */
	if (find_s3_option(options, "encryption.key", "server-side-encryption.key") != NULL)
		return unmet("with a named KMS key");
	if (find_s3_option(options, "encryption.context", NULL) != NULL)
		return unmet("with a KMS context");
	return (Encryption){value_is_among(method, "SSE-KMS") ? "aws:kms" : "aws:kms:dsse"};
}

void
apply_store_options(const Table *table, const char *root, const json_t *grant, ObjectStore *store)
{
	MemoryContext context = context_create("Paimon store options");
	MemoryContext caller = MemoryContextSwitchTo(context);
	const char *bucket = path_is_remote(root) ? root + strlen("s3://") : "";
	StoreOptions options = {grant, rest_config(rest_client(table)),
							pnstrdup(bucket, strcspn(bucket, "/"))};
	Encryption encryption;

	require_intended_store(table, &options, store);
	encryption = choose_encryption(&options, store);
	MemoryContextSwitchTo(caller);
	store->encryption = encryption_copy(&encryption);
	MemoryContextDelete(context);
}
