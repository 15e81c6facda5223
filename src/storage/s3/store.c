#include "storage/s3/store.h"

#include "storage/object/files.h"
#include "storage/object/store.h"
#include "storage/s3/catalog_options.h"
#include "storage/s3/config.h"
#include "storage/s3/reply.h"
#include "storage/s3/request.h"

static const ObjectDialect s3_dialect = {
	/* S3 takes parts of 5 MB or more, and 10,000 of them. */
	.part_size = 8 * 1024 * 1024,
	.max_parts = 10000,

	/* S3 copies up to 5 GB, but is nearly silent meanwhile, which would count as a stall. */
	.max_copy_size = INT64CONST(512) * 1024 * 1024,

	.build = s3_build_request,
	.sign = s3_sign_request,
	.says_absent = s3_says_absent,
	.says_name_taken = s3_says_name_taken,
	.says_done = s3_says_done,
	.read_listing = s3_read_listing,
	.read_upload_id = s3_read_upload_id,
	.read_part_tag = s3_read_part_tag,
	.explain_failure = s3_explain_failure,
	.explain_garbled = s3_explain_garbled,
	.identity = s3_identity,
	.follow_catalog = s3_follow_catalog,
	.require_writable = s3_require_encryption_met,
	.serialize = s3_config_serialize,
	.deserialize = s3_config_deserialize,
};

/* The bucket's name can become part of a host's, so it has no user, port or escape. */
static char *
path_in_bucket(const char *bucket)
{
	size_t size = 0;
	char *key;

	while (bucket[size] != '\0' && !IS_HIGHBIT_SET(bucket[size]) &&
		   (isalnum((uint8) bucket[size]) || (size > 0 && strchr("-._", bucket[size]) != NULL)))
		size++;
	if (size == 0 || (bucket[size] != '/' && bucket[size] != '\0'))
		return NULL;
	key = psprintf("/%s", bucket + size);
	canonicalize_path(key);
	return psprintf(S3_PATH_PREFIX "%.*s%s", (int) size, bucket, strcmp(key, "/") != 0 ? key : "");
}

static char *
parse_location(const char *text, LocationFault *fault)
{
	char *path = string_starts_with(text, "//") ? path_in_bucket(text + 2) : NULL;

	if (path == NULL)
		*fault = (LocationFault){
			"a bucket's name and a prefix, with no keys or port, as in s3://bucket/prefix",
			.may_hold_secret = true};
	return path;
}

static Store *
open_store(const StorageOptions *options)
{
	return object_store_create(&s3_dialect, s3_config_create(options));
}

static Store *
deserialize_store(Cursor *cursor)
{
	return object_store_deserialize(&s3_dialect, cursor);
}

const StorageMethods s3_storage = {
	.traits = {.is_slow = true, .uses_credentials = true},
	.files = &object_files,
	.schemes = (const char *const[]){"s3", "s3a", "oss", NULL},
	.path_prefix = S3_PATH_PREFIX,
	.location_forms = "s3://bucket/prefix",
	.parse_location = parse_location,
	.options = s3_options,
	.address_option = "endpoint",
	.check_server = s3_check_server,
	.check_user_mapping = s3_check_user_mapping,
	.require_credentials = s3_require_credentials,
	.open = open_store,
	.deserialize = deserialize_store,
	.serialize = object_store_serialize,
	.accepts_grant = s3_accepts_grant,
	.name = "S3 or OSS",
	.follow_catalog = object_store_follow_catalog,
	.set_key_source = object_store_set_key_source,
	.require_writable = object_store_require_writable,
};
