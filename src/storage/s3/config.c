#include "storage/s3/config.h"

#define DEFAULT_REGION "us-east-1"

static void
check_endpoint(List *options, const char *name)
{
	if (endpoint_url(fdw_option_trimmed(options, name)) == NULL)
		fail_hidden_value(name, "an http or https URL with no user, password or query");
}

/* It becomes part of a host name. */
static void
check_region(List *options, const char *name)
{
	if (!is_made_of(fdw_option_trimmed(options, name), isalnum, '-'))
		fail_option_value(name, fdw_option(options, name), "a region's name, such as eu-west-1");
}

static void
check_path_style(List *options, const char *name)
{
	fdw_option_boolean(options, name, false);
}

const FdwOption s3_options[] = {
	{"endpoint", ON_SERVER, check_endpoint},
	{"region", ON_SERVER, check_region},
	{"path_style", ON_SERVER, check_path_style},
	{"access_key_id", ON_USER_MAPPING, check_secret_option},
	{"secret_access_key", ON_USER_MAPPING, check_secret_option},
	{"session_token", ON_USER_MAPPING, check_secret_option},
	{0},
};

static bool
is_on_oss(const char *location)
{
	return pg_strncasecmp(location, "oss:", strlen("oss:")) == 0;
}

void
s3_check_server(List *server)
{
	if (is_on_oss(fdw_option_trimmed(server, "warehouse")) &&
		fdw_option(server, "endpoint") == NULL)
		ereport(ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
				errmsg("a warehouse on OSS needs the option \"endpoint\""));
}

static S3Keys
mapped_keys(List *user_mapping)
{
	return (S3Keys){fdw_option_trimmed(user_mapping, "access_key_id"),
					fdw_option_trimmed(user_mapping, "secret_access_key"),
					fdw_option_trimmed(user_mapping, "session_token")};
}

void
s3_check_user_mapping(List *user_mapping)
{
	S3Keys keys = mapped_keys(user_mapping);

	if ((keys.id != NULL) != (keys.secret != NULL) ||
		(keys.id == NULL && keys.session_token != NULL))
		ereport(
			ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
			errmsg(
				"a user mapping with keys needs both \"access_key_id\" and \"secret_access_key\""));
}

static const char *
variable_if_set(const char *name)
{
	const char *value = getenv(name);

	return value != NULL && value[0] != '\0' ? pstrdup(value) : NULL;
}

static S3Keys
choose_keys(List *user_mapping, bool may_use_environment)
{
	S3Keys keys = mapped_keys(user_mapping);

	if (keys.id != NULL || !may_use_environment)
		return keys;
	return (S3Keys){variable_if_set("AWS_ACCESS_KEY_ID"), variable_if_set("AWS_SECRET_ACCESS_KEY"),
					variable_if_set("AWS_SESSION_TOKEN")};
}

void
s3_require_credentials(const char *server_name, List *user_mapping)
{
	S3Keys keys = choose_keys(user_mapping, true);

	if (keys.id == NULL || keys.secret == NULL)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION),
			errmsg("server \"%s\" takes its keys from the environment, which has none",
				   server_name),
			errhint(
				"Start PostgreSQL with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY set, or create a user mapping with keys."));
}

static const char *
lower_case(const char *text)
{
	char *lower = pstrdup(text);

	for (char *next = lower; *next != '\0'; next++)
		*next = (char) pg_ascii_tolower((uint8) *next);
	return lower;
}

S3Config *
s3_config_create(const StorageOptions *options)
{
	const char *endpoint = fdw_option_trimmed(options->server, "endpoint");
	const char *region = fdw_option_trimmed(options->server, "region");
	bool is_oss = is_on_oss(options->warehouse);
	S3Config *config = palloc(sizeof(S3Config));

	if (is_oss && endpoint == NULL && options->table != NULL)
		ereport(
			ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
			errmsg(
				"Paimon table \"%s\" is on OSS, for which the server needs the option \"endpoint\"",
				options->table));

	/* AWS and OSS have a host name for each bucket. Most other stores have not. */
	*config = (S3Config){
		.endpoint = endpoint != NULL ? endpoint_url(endpoint) : NULL,
		.region = region != NULL ? lower_case(region) : DEFAULT_REGION,
		.ca_file = fdw_option_trimmed(options->server, "ca_file"),
		.path_style =
			fdw_option_boolean(options->server, "path_style", endpoint != NULL && !is_oss),
		.is_oss = is_oss,
		.keys = choose_keys(options->user_mapping, options->may_use_environment),
	};
	return config;
}

const char *
s3_endpoint(const S3Config *config)
{
	if (config->endpoint != NULL)
		return config->endpoint;
	return psprintf("https://s3.%s.amazonaws.com%s", config->region,
					string_starts_with(config->region, "cn-") ? ".cn" : "");
}

/* At AWS, a bucket's name is unique across the regions. */
char *
s3_identity(const void *config, const char *path)
{
	const char *endpoint = ((const S3Config *) config)->endpoint;

	return psprintf("%s %s", endpoint != NULL ? endpoint : "", path);
}

void
s3_require_encryption_met(const void *config, const char *table)
{
	const char *unmet = ((const S3Config *) config)->encryption.unmet;

	if (unmet != NULL)
		fail_unsupported("change", table, "%s", unmet);
}

static void
append_optional(StringInfo out, const char *text)
{
	append_byte(out, text != NULL);
	if (text != NULL)
		append_string(out, text);
}

static const char *
take_optional(Cursor *cursor)
{
	return cursor_byte(cursor) ? cursor_string(cursor) : NULL;
}

void
s3_config_serialize(const void *s3_config, StringInfo out)
{
	const S3Config *config = s3_config;

	append_optional(out, config->endpoint);
	append_string(out, config->region);
	append_optional(out, config->ca_file);
	append_byte(out, config->path_style);
	append_byte(out, config->is_oss);
	append_optional(out, config->keys.id);
	append_optional(out, config->keys.secret);
	append_optional(out, config->keys.session_token);
	append_optional(out, config->encryption.method);
	append_optional(out, config->encryption.unmet);
}

void *
s3_config_deserialize(Cursor *cursor)
{
	S3Config *config = palloc(sizeof(S3Config));

	config->endpoint = take_optional(cursor);
	config->region = cursor_string(cursor);
	config->ca_file = take_optional(cursor);
	config->path_style = cursor_byte(cursor);
	config->is_oss = cursor_byte(cursor);
	config->keys.id = take_optional(cursor);
	config->keys.secret = take_optional(cursor);
	config->keys.session_token = take_optional(cursor);
	config->encryption.method = take_optional(cursor);
	config->encryption.unmet = take_optional(cursor);
	return config;
}
