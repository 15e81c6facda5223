#include "storage/s3/reply.h"

#include <time.h>

#include "base/clock.h"
#include "base/xml.h"
#include "storage/s3/config.h"

#define LISTING "/ListBucketResult"
#define MAX_WORD_LENGTH 64

#define WRONG_KEYS ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION
#define CHECK_ENDPOINT "Check the server's option \"endpoint\"."

typedef struct KnownError
{
	const char *code;
	int sqlstate;
	const char *cause;
	const char *hint;
} KnownError;

static const KnownError known_errors[] = {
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

/* Such as "NoSuchKey". Empty if the reply has none. */
static const char *
error_code(const HttpReply *reply)
{
	const char *code = harmless_word(xml_text(xml_read(reply->body), "/Error/Code"));

	return code != NULL ? code : "";
}

/* A missing bucket is a 404 too. */
bool
s3_says_absent(const HttpReply *reply)
{
	return reply->status == 404 && strcmp(error_code(reply), "NoSuchKey") == 0;
}

/* The second is how OSS says it. */
bool
s3_says_name_taken(const HttpReply *reply)
{
	return reply->status == 412 ||
		   (reply->status == 409 && strcmp(error_code(reply), "FileAlreadyExists") == 0);
}

bool
s3_says_done(ObjectAction action, const HttpReply *reply)
{
	const char *result =
		action == OBJECT_COPY ? "/CopyObjectResult" : "/CompleteMultipartUploadResult";

	return xml_text(xml_read(reply->body), result) != NULL;
}

static bool
parse_listed_time(const char *text, int64 *millis)
{
	struct tm time = {0};

	if (strptime(text, "%Y-%m-%dT%H:%M:%S", &time) == NULL)
		return false;
	*millis = timegm(&time) * MILLIS_PER_SECOND;
	return true;
}

static bool
read_entries(XmlDocument document, ListingPage *page)
{
	static const StoredFile unknown = {NULL, -1, -1};
	bool is_encoded = xml_text(document, LISTING "/EncodingType") != NULL;
	StoredFile entry = unknown;

	array_each(element, document)
	{
		bool ends_object = strcmp(element.path, LISTING "/Contents") == 0;

		CHECK_FOR_INTERRUPTS();
		if (strcmp(element.path, LISTING "/Contents/Key") == 0 ||
			strcmp(element.path, LISTING "/CommonPrefixes/Prefix") == 0)
			entry.path = is_encoded ? url_unescape(element.text) : element.text;
		else if (strcmp(element.path, LISTING "/Contents/Size") == 0)
			parse_integer(element.text, &entry.size);
		else if (strcmp(element.path, LISTING "/Contents/LastModified") == 0)
			parse_listed_time(element.text, &entry.modified_millis);
		else if (ends_object || strcmp(element.path, LISTING "/CommonPrefixes") == 0)
		{
			if (entry.path == NULL ||
				(ends_object && (entry.size < 0 || entry.modified_millis < 0)))
				return false;
			array_push(page->entries, entry);
			entry = unknown;
		}
	}
	return true;
}

bool
s3_read_listing(const HttpReply *reply, ListingPage *page)
{
	XmlDocument document = xml_read(reply->body);
	const char *truncated = xml_text(document, LISTING "/IsTruncated");

	if (truncated == NULL)
		return false;
	if (strcmp(truncated, "false") != 0)
	{
		page->next_token = xml_text(document, LISTING "/NextContinuationToken");
		if (page->next_token == NULL)
			return false;
	}
	return read_entries(document, page);
}

const char *
s3_read_upload_id(const HttpReply *reply)
{
	return xml_text(xml_read(reply->body), "/InitiateMultipartUploadResult/UploadId");
}

/* It goes into XML unescaped. */
const char *
s3_read_part_tag(const HttpCall *call)
{
	const char *tag = http_reply_header(call, "ETag");

	return tag != NULL && strpbrk(tag, "<&") == NULL ? tag : NULL;
}

static ObjectFailure
failure_of(const HttpReply *reply, const char *endpoint)
{
	const char *code = error_code(reply);

	if (reply->status == 0)
		return (ObjectFailure){
			ERRCODE_CONNECTION_FAILURE,
			psprintf("the request to %s failed: %s", endpoint, reply->failure),
			"Check the server's options \"endpoint\", \"path_style\" and \"ca_file\"."};
	for (const KnownError *known = known_errors; known < known_errors + lengthof(known_errors);
		 known++)
		if (strcmp(known->code, code) == 0)
			return (ObjectFailure){known->sqlstate, known->cause, known->hint};
	if (reply->status / 100 == 3)
		return (ObjectFailure){
			ERRCODE_CONNECTION_FAILURE,
			psprintf("%s answers with a redirect, which is not followed", endpoint),
			CHECK_ENDPOINT};
	return (ObjectFailure){ERRCODE_IO_ERROR,
						   psprintf("%s answers with HTTP status %d%s%s", endpoint, reply->status,
									code[0] != '\0' ? ", " : "", code),
						   code[0] == '\0' && reply->status < 500 ? CHECK_ENDPOINT : NULL};
}

ObjectFailure
s3_explain_failure(const void *s3_config, const HttpCall *call, const HttpReply *reply)
{
	const S3Config *config = s3_config;
	ObjectFailure failure = failure_of(reply, s3_endpoint(config));
	const char *region = harmless_word(xml_text(xml_read(reply->body), "/Error/Region"));

	if (region == NULL)
		region = harmless_word(http_reply_header(call, "x-amz-bucket-region"));
	if (region != NULL && strcmp(region, config->region) != 0)
		failure.detail = psprintf("The bucket is in region \"%s\".", region);
	return failure;
}

ObjectFailure
s3_explain_garbled(const void *config)
{
	return (ObjectFailure){ERRCODE_IO_ERROR,
						   psprintf("%s does not answer as S3 does", s3_endpoint(config)),
						   CHECK_ENDPOINT};
}
