#include "storage/s3/request.h"

#include "base/network.h"
#include "storage/s3/config.h"

static const char *
escaped_key(const char *path)
{
	StringInfo out = makeStringInfo();

	for (const char *part = object_key(path); *part != '\0'; part += *part == '/')
	{
		size_t size = strcspn(part, "/");

		appendStringInfo(out, "/%s", url_escape(pnstrdup(part, size)));
		part += size;
	}
	return out->data;
}

static const char *
method_of(ObjectAction action)
{
	switch (action)
	{
		case OBJECT_GET:
		case OBJECT_LIST:
			return "GET";
		case OBJECT_PUT:
		case OBJECT_PUT_IF_ABSENT:
		case OBJECT_COPY:
		case UPLOAD_PART:
			return "PUT";
		case UPLOAD_BEGIN:
		case UPLOAD_COMPLETE:
			return "POST";
		case OBJECT_DELETE:
		case UPLOAD_ABORT:
			return "DELETE";
	}
	pg_unreachable();
}

/* XML cannot carry every character that a key can have, hence the encoding. */
static const char *
listing_query(const ObjectRequest *request)
{
	const char *token = request->page_token;

	return psprintf("?%s%sencoding-type=url&list-type=2&%sprefix=%s",
					token != NULL ? psprintf("continuation-token=%s&", url_escape(token)) : "",
					request->depth == LIST_ONE_LEVEL ? "delimiter=%2F&" : "",
					request->depth == LIST_FIRST_KEY ? "max-keys=1&" : "",
					url_escape(folder_key_prefix(request->origin->path)));
}

/* libcurl signs the query as it stands, so it must be sorted, escaped, and have each "=". */
static const char *
query_of(const ObjectRequest *request)
{
	switch (request->action)
	{
		case OBJECT_LIST:
			return listing_query(request);
		case UPLOAD_BEGIN:
			return "?uploads=";
		case UPLOAD_PART:
			return psprintf("?partNumber=%d&uploadId=%s", request->part_number,
							url_escape(request->upload_id));
		case UPLOAD_COMPLETE:
		case UPLOAD_ABORT:
			return psprintf("?uploadId=%s", url_escape(request->upload_id));
		default:
			return "";
	}
}

static const char *
url_of(const S3Config *config, const ObjectRequest *request)
{
	const char *endpoint = s3_endpoint(config);
	const char *host = strstr(endpoint, "://") + strlen("://");
	const char *bucket = object_bucket(request->origin->path);
	const char *key = request->action == OBJECT_LIST ? "/" : escaped_key(request->origin->path);

	/* AWS's certificates do not cover a host name whose bucket has a dot. */
	if (config->path_style || (config->endpoint == NULL && strchr(bucket, '.') != NULL))
		return psprintf("%s/%s%s%s", endpoint, bucket, key, query_of(request));
	return psprintf("%.*s%s.%s%s%s", (int) (host - endpoint), endpoint, bucket, host, key,
					query_of(request));
}

static Bytes
completion_body(StringArray part_tags)
{
	StringInfo body = makeStringInfo();

	appendStringInfoString(body, "<CompleteMultipartUpload>");
	for (int i = 0; i < part_tags.count; i++)
		appendStringInfo(body, "<Part><PartNumber>%d</PartNumber><ETag>%s</ETag></Part>", i + 1,
						 part_tags.items[i]);
	appendStringInfoString(body, "</CompleteMultipartUpload>");
	return bytes_of_buffer(body);
}

/* NULL if the action needs none. */
static const char *
header_of_action(const S3Config *config, const ObjectRequest *request)
{
	FileRange range = request->range;

	if (request->action == OBJECT_PUT_IF_ABSENT)
		return config->is_oss ? "x-oss-forbid-overwrite: true" : "If-None-Match: *";
	if (request->action == OBJECT_COPY)
		return http_header_line(
			"x-amz-copy-source",
			psprintf("/%s%s", object_bucket(request->source), escaped_key(request->source)));
	if (range.size == 0)
		return NULL;
	if (range.offset == FROM_END)
		return psprintf("Range: bytes=-" INT64_FORMAT, range.size);
	return psprintf("Range: bytes=" INT64_FORMAT "-" INT64_FORMAT, range.offset,
					range.offset + range.size - 1);
}

/* The parts of an upload take their encryption from the request that began it. */
static bool
creates_object(ObjectAction action)
{
	return action == OBJECT_PUT || action == OBJECT_PUT_IF_ABSENT || action == OBJECT_COPY ||
		   action == UPLOAD_BEGIN;
}

static void
ask_for_encryption(const S3Config *config, const ObjectRequest *request, HttpRequest *http)
{
	/*
	 * It was checked when the change began, but renewed keys can bring a new demand. A put in a
	 * hurry must not fail here, and is only ever of a hint file, which has nothing to hide.
	 */
	if (request->persistence != HTTP_HURRY)
		s3_require_encryption_met(config, request->origin->table);
	if (config->encryption.method != NULL)
		array_push(http->headers,
				   http_header_line("x-amz-server-side-encryption", config->encryption.method));
}

HttpRequest
s3_build_request(const void *s3_config, const ObjectRequest *request)
{
	const S3Config *config = s3_config;
	const char *header = header_of_action(config, request);
	HttpRequest http = {
		.method = method_of(request->action),
		.url = url_of(config, request),
		.body = request->action == UPLOAD_COMPLETE ? completion_body(request->part_tags)
												   : request->body,
		.ca_file = config->ca_file,

		/* S3's answer to an upload that stood still while this process was busy. */
		.passing_fault = "<Code>RequestTimeout</Code>",
	};

	if (strcmp(http.method, "PUT") == 0 || strcmp(http.method, "POST") == 0)
		array_push(http.headers, "Content-Type: application/octet-stream");
	if (header != NULL)
		array_push(http.headers, header);
	if (creates_object(request->action))
		ask_for_encryption(config, request, &http);
	return http;
}

/* libcurl computes the signature itself, when it sends the request. */
void
s3_sign_request(const void *s3_config, HttpRequest *request)
{
	const S3Config *config = s3_config;

	if (config->keys.id == NULL)
		return;

	/* The store checks the hash, so this also guards what we upload against damage on the way. */
	array_push(request->headers,
			   http_header_line("x-amz-content-sha256", sha256_text(request->body)));
	if (config->keys.session_token != NULL)
		array_push(request->headers,
				   http_header_line("x-amz-security-token", config->keys.session_token));
	request->signature_scope = psprintf("aws:amz:%s:s3", config->region);
	request->signature_key_id = config->keys.id;
	request->signature_secret = config->keys.secret;
}
