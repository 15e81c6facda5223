#include "storage/s3/request.h"

#include "base/clock.h"
#include "base/network.h"
#include "base/xml.h"

#define DEFAULT_REGION "us-east-1"
#define RENEWAL_LEAD_MILLIS (600 * MILLIS_PER_SECOND)
#define MAX_WORD_LENGTH 64
#define RESULT_ATTEMPTS 3

typedef struct Refusal
{
	const char *code;
	int sqlstate;
	const char *cause;
	const char *hint;
} Refusal;

#define WRONG_KEYS ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION

static const Refusal refusals[] = {
	{"InvalidAccessKeyId", WRONG_KEYS, "the store does not know the access key",
	 "Check the user mapping's option \"access_key_id\"."},
	{"SignatureDoesNotMatch", WRONG_KEYS, "the secret key is wrong",
	 "Check the user mapping's option \"secret_access_key\"."},
	{"ExpiredToken", WRONG_KEYS, "the session token has expired",
	 "Renew the user mapping's keys and its option \"session_token\"."},
	{"TokenRefreshRequired", WRONG_KEYS, "the session token has expired",
	 "Renew the user mapping's keys and its option \"session_token\"."},
	{"InvalidToken", WRONG_KEYS, "the session token is not valid",
	 "Check the user mapping's option \"session_token\"."},
	{"InvalidTokenId", WRONG_KEYS, "the session token is not valid",
	 "Check the user mapping's option \"session_token\"."},
	{"RequestTimeTooSkewed", WRONG_KEYS, "this machine's clock differs too much from the store's"},
	{"AccessDenied", ERRCODE_INSUFFICIENT_PRIVILEGE, "access is denied",
	 "Check the user mapping's keys, and the policy that applies to them."},
	{"NoSuchBucket", ERRCODE_UNDEFINED_FILE, "the bucket does not exist",
	 "Check the server's options \"warehouse\" and \"endpoint\"."},
	{"InvalidBucketName", ERRCODE_UNDEFINED_FILE, "the bucket's name is not valid",
	 "Check the server's option \"warehouse\"."},
	{"AuthorizationHeaderMalformed", ERRCODE_INVALID_PARAMETER_VALUE, "the region is wrong",
	 "Check the server's option \"region\"."},
	{"IllegalLocationConstraintException", ERRCODE_INVALID_PARAMETER_VALUE, "the region is wrong",
	 "Check the server's option \"region\"."},
	{"PermanentRedirect", ERRCODE_INVALID_PARAMETER_VALUE, "the region or the endpoint is wrong",
	 "Check the server's options \"region\" and \"endpoint\"."},
	{"InvalidObjectState", ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE, "the object is archived",
	 "Restore it in the store."},
	{"XMinioStorageFull", ERRCODE_DISK_FULL, "the store is full"},
};

const char *
s3_key(const char *path)
{
	const char *slash = strchr(path + strlen("s3://"), '/');

	return slash != NULL ? slash + 1 : "";
}

static const char *
bucket_of(const char *path)
{
	path += strlen("s3://");
	return pnstrdup(path, strcspn(path, "/"));
}

static const char *
escaped_key(const char *path)
{
	StringInfo out = makeStringInfo();

	for (const char *part = s3_key(path); *part != '\0'; part += *part == '/')
	{
		size_t size = strcspn(part, "/");

		appendStringInfo(out, "/%s", url_escape(pnstrdup(part, size)));
		part += size;
	}
	return out->data;
}

const char *
s3_escaped_path(const char *path)
{
	return psprintf("/%s%s", bucket_of(path), escaped_key(path));
}

static const char *
region_of(const ObjectStore *store)
{
	return store->region != NULL ? store->region : DEFAULT_REGION;
}

static const char *
endpoint_of(const ObjectStore *store)
{
	if (store->endpoint != NULL)
		return store->endpoint;
	return psprintf("https://s3.%s.amazonaws.com%s", region_of(store),
					string_starts_with(region_of(store), "cn-") ? ".cn" : "");
}

bool
store_is_at_aws(const ObjectStore *store, const char *url)
{
	const char *host = strstr(url, "://");

	return pg_strcasecmp(host, "://s3.amazonaws.com") == 0 ||
		   pg_strcasecmp(host, strstr(endpoint_of(store), "://")) == 0;
}

char *
s3_identity(const S3Client *client, const char *path)
{
	return psprintf("%s %s", client->store.endpoint != NULL ? client->store.endpoint : "", path);
}

static const char *
url_of(const ObjectStore *store, const S3Request *request)
{
	const char *endpoint = endpoint_of(store);
	const char *host = strstr(endpoint, "://") + strlen("://");
	const char *bucket = bucket_of(request->origin->path);
	const char *key = request->is_for_bucket ? "/" : escaped_key(request->origin->path);

	/* AWS's certificates do not cover a bucket's name that has a dot. */
	const char *url =
		store->path_style || (store->endpoint == NULL && strchr(bucket, '.') != NULL)
			? psprintf("%s/%s%s", endpoint, bucket, key)
			: psprintf("%.*s%s.%s%s", (int) (host - endpoint), endpoint, bucket, host, key);

	return request->query != NULL ? psprintf("%s?%s", url, request->query) : url;
}

void
s3_plan_renewal(S3Client *client)
{
	int64 expiry = client->store.keys.expires_at_millis;

	client->renew_at_millis =
		expiry == 0 ? PG_INT64_MAX
					: expiry - Min((expiry - clock_now_millis()) / 2, RENEWAL_LEAD_MILLIS);
}

static void
renew_keys(S3Client *client)
{
	MemoryContext caller;

	if (client->key_source == NULL || clock_now_millis() < client->renew_at_millis)
		return;
	caller = MemoryContextSwitchTo(client->context);
	client->key_source(&client->store, client->key_argument);
	MemoryContextSwitchTo(caller);
	s3_plan_renewal(client);
}

static void
require_encryption_met(const ObjectStore *store, const char *table)
{
	if (store->encryption.unmet != NULL)
		fail_unsupported("change", table, "%s", store->encryption.unmet);
}

void
storage_require_encryption_met(const Storage *storage, const char *table)
{
	renew_keys(storage->client);
	require_encryption_met(&storage->client->store, table);
}

/* The parts of an upload take their encryption from the request that began it. */
static bool
creates_object(const S3Request *request)
{
	return request->query == NULL
			   ? strcmp(request->method, "PUT") == 0
			   : strcmp(request->method, "POST") == 0 && strcmp(request->query, "uploads=") == 0;
}

static void
sign(HttpRequest *request, const ObjectStore *store)
{
	/* The store checks the hash, so this also guards what we upload against damage on the way. */
	array_push(request->headers,
			   http_header_line("x-amz-content-sha256", sha256_text(request->body)));
	if (store->keys.session_token != NULL)
		array_push(request->headers,
				   http_header_line("x-amz-security-token", store->keys.session_token));
	request->signature_scope = psprintf("aws:amz:%s:s3", region_of(store));
	request->signature_key_id = store->keys.id;
	request->signature_secret = store->keys.secret;
}

static HttpRequest
http_request_for(const S3Call *call)
{
	const S3Request *request = &call->request;
	S3Client *client = call->client;
	HttpRequest http = {.method = request->method,
						.body = request->body,
						.persistence = request->persistence,
						.expected_size = request->expected_size,
						.usage = &client->usage};

	if (request->persistence != HTTP_HURRY)
		renew_keys(client);
	http.url = url_of(&client->store, request);
	http.ca_file = client->store.ca_file;

	/* S3's answer to an upload that stood still while this process was busy. */
	http.passing_fault = "<Code>RequestTimeout</Code>";
	if (strcmp(request->method, "PUT") == 0 || strcmp(request->method, "POST") == 0)
		array_push(http.headers, "Content-Type: application/octet-stream");
	if (request->header != NULL)
		array_push(http.headers, request->header);

	/* Renewed keys can bring a new demand. A put in a hurry is a hint, with nothing to hide. */
	if (creates_object(request) && request->persistence != HTTP_HURRY)
		require_encryption_met(&client->store, request->origin->table);
	if (creates_object(request) && client->store.encryption.method != NULL)
		array_push(http.headers, http_header_line("x-amz-server-side-encryption",
												  client->store.encryption.method));
	if (client->store.keys.id != NULL)
		sign(&http, &client->store);
	return http;
}

S3Call *
s3_start(S3Client *client, const S3Request *request)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "Paimon request", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	S3Call *call = palloc(sizeof(S3Call));
	HttpRequest http;

	*call = (S3Call){context, client,
					 origin_create(request->origin->table, pstrdup(request->origin->path)),
					 *request, .renew_at_millis = PG_INT64_MAX};
	call->request.origin = call->origin;
	call->request.query = string_copy_if_any(request->query);
	call->request.header = string_copy_if_any(request->header);
	http = http_request_for(call);
	call->http = http_start(&http);
	if (client->key_source != NULL && request->persistence != HTTP_HURRY)
		call->renew_at_millis = client->renew_at_millis;
	MemoryContextSwitchTo(caller);
	return call;
}

/* A request that was started ahead can lie unsent, as under an idle cursor, until its keys lapse.
 */
const HttpReply *
s3_wait(S3Call *call)
{
	int status = http_wait(call->http)->status;
	bool may_have_lapsed =
		(status == 400 || status == 403) && clock_now_millis() >= call->renew_at_millis;

	call->renew_at_millis = PG_INT64_MAX;
	if (may_have_lapsed)
	{
		MemoryContext caller = MemoryContextSwitchTo(call->context);
		HttpRequest http = http_request_for(call);

		http_repeat(call->http, &http);
		MemoryContextSwitchTo(caller);
	}
	return http_wait(call->http);
}

/* A store can echo what it was sent, so only its short codes and names are shown. */
static const char *
harmless_word(const char *word)
{
	for (const char *next = word; next != NULL && *next != '\0'; next++)
		if (next - word == MAX_WORD_LENGTH || IS_HIGHBIT_SET(*next) ||
			!(isalnum((uint8) *next) || *next == '-' || *next == '.'))
			return NULL;
	return word != NULL && word[0] != '\0' ? word : NULL;
}

const char *
s3_error_code(const HttpReply *reply)
{
	const char *code = harmless_word(xml_text(xml_read(reply->body), "/Error/Code"));

	return code != NULL ? code : "";
}

const HttpReply *
s3_wait_if_present(S3Call *call)
{
	const HttpReply *reply = s3_wait(call);
	MemoryContext caller = MemoryContextSwitchTo(call->context);
	bool is_absent = reply->status == 404 && strcmp(s3_error_code(reply), "NoSuchKey") == 0;

	MemoryContextSwitchTo(caller);
	return is_absent ? NULL : s3_wait_for_success(call);
}

const HttpReply *
s3_wait_for_success(S3Call *call)
{
	const HttpReply *reply = s3_wait(call);

	if (!s3_succeeded(reply))
		s3_fail(call);
	return reply;
}

S3Call *
s3_request_result(S3Client *client, const S3Request *request, const char *element)
{
	for (int attempt = 1;; attempt++)
	{
		S3Call *call = s3_start(client, request);
		const HttpReply *reply = s3_wait(call);

		if (!s3_succeeded(reply) || xml_text(xml_read(reply->body), element) != NULL)
			return call;
		if (attempt == RESULT_ATTEMPTS)
			s3_fail(call);
	}
}

static Refusal
explain_failure(S3Call *call)
{
	static const char check_endpoint[] = "Check the server's option \"endpoint\".";
	const HttpReply *reply = s3_wait(call);
	const char *code = s3_error_code(reply);
	const char *endpoint = endpoint_of(&call->client->store);

	if (reply->status == 0)
		return (Refusal){
			code, ERRCODE_CONNECTION_FAILURE,
			psprintf("the request to %s failed: %s", endpoint, reply->failure),
			"Check the server's options \"endpoint\", \"path_style\" and \"ca_file\"."};
	for (size_t i = 0; i < lengthof(refusals); i++)
		if (strcmp(refusals[i].code, code) == 0)
			return refusals[i];
	if (reply->status / 100 == 3)
		return (Refusal){code, ERRCODE_CONNECTION_FAILURE,
						 psprintf("%s answers with a redirect, which is not followed", endpoint),
						 check_endpoint};
	return (Refusal){code, ERRCODE_IO_ERROR,
					 psprintf("%s answers with HTTP status %d%s%s", endpoint, reply->status,
							  code[0] != '\0' ? ", " : "", code),
					 code[0] == '\0' && reply->status < 500 ? check_endpoint : NULL};
}

const char *
s3_cause(S3Call *call)
{
	return explain_failure(call).cause;
}

static const char *
verb_of(const S3Call *call)
{
	return strcmp(call->request.method, "GET") == 0		 ? "read"
		   : strcmp(call->request.method, "DELETE") == 0 ? "remove"
														 : "write";
}

void
s3_fail(S3Call *call)
{
	Refusal refusal = explain_failure(call);
	const char *region = harmless_word(xml_text(xml_read(s3_wait(call)->body), "/Error/Region"));

	if (call->client->key_source != NULL &&
		(refusal.sqlstate == WRONG_KEYS || refusal.sqlstate == ERRCODE_INSUFFICIENT_PRIVILEGE))
		refusal.hint = "The keys are those that the REST catalog hands out for this table.";
	if (region == NULL)
		region = harmless_word(http_reply_header(call->http, "x-amz-bucket-region"));
	ereport(ERROR, errcode(refusal.sqlstate),
			errmsg("could not %s \"%s\" of Paimon table \"%s\": %s", verb_of(call),
				   call->origin->path, call->origin->table, refusal.cause),
			region != NULL && strcmp(region, region_of(&call->client->store)) != 0
				? errdetail("The bucket is in region \"%s\".", region)
				: 0,
			refusal.hint != NULL ? errhint("%s", refusal.hint) : 0);
}

void
s3_fail_garbled(const S3Call *call)
{
	ereport(ERROR, errcode(ERRCODE_IO_ERROR),
			errmsg("could not %s \"%s\" of Paimon table \"%s\": %s does not answer as S3 does",
				   verb_of(call), call->origin->path, call->origin->table,
				   endpoint_of(&call->client->store)),
			errhint("Check the server's option \"endpoint\"."));
}

void
s3_end(S3Call *call)
{
	MemoryContextDelete(call->context);
}
