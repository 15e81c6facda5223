#include "metastore/rest/client.h"

#include "base/clock.h"
#include "base/cursor.h"
#include "base/map.h"
#include "metastore/rest/memo.h"

#define CONFIG_PATH "/v1/config"
#define CONFIG_LIFETIME_MILLIS (60 * MILLIS_PER_SECOND)
#define MAX_QUOTED_BYTES 500

static const char *
quoted_message(const RestReply *reply)
{
	const char *message = json_string_value(json_object_get(reply->document, "message"));
	const char *token = reply->client->token;
	StringInfo text = makeStringInfo();

	/* The message of a 401 is left out, because it may quote any part of the token. */
	if (message == NULL || reply->status == 401)
		return "";
	while (*message != '\0' && text->len < MAX_QUOTED_BYTES)
	{
		bool is_token = *token != '\0' && string_starts_with(message, token);

		if (is_token)
			appendStringInfoString(text, "[token]");
		else
			appendStringInfoChar(text, (char) ((uint8) *message < ' ' ? ' ' : *message));
		message += is_token ? strlen(token) : 1;
	}
	while (!bytes_are_text(bytes_of_buffer(text)))
		text->data[--text->len] = '\0';
	return psprintf(": \"%s\"", text->data);
}

const char *
rest_explain(const RestReply *reply)
{
	if (reply->status == 0)
		return psprintf("%s got no reply: %s.", reply->request, reply->failure);
	return psprintf("%s got HTTP status %d%s.", reply->request, reply->status,
					quoted_message(reply));
}

typedef struct Diagnosis
{
	int code;
	const char *what; /* the catalog did */
	const char *hint; /* or NULL */
} Diagnosis;

static Diagnosis
diagnose(const RestReply *reply)
{
	static const char check_uri[] = "Check the server's option \"uri\".";
	int status = reply->status;

	if (reply->failure != NULL && strstr(reply->failure, "cert") != NULL)
		return (Diagnosis){
			ERRCODE_CONNECTION_FAILURE, "could not be verified",
			"For a private certificate authority, set the server's option \"ca_file\"."};
	if (status == 0)
		return (Diagnosis){ERRCODE_CONNECTION_FAILURE, "could not be reached", check_uri};
	if (status == 401 && *reply->client->token == '\0')
		return (Diagnosis){ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION, "demands a token",
						   "Give the user mapping the option \"token\"."};
	if (status == 401)
		return (Diagnosis){ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION, "rejected the token",
						   "The user mapping's option \"token\" is wrong or has expired."};
	if (status == 403)
		return (Diagnosis){ERRCODE_INSUFFICIENT_PRIVILEGE, "denied permission",
						   "Ask for more rights for the user mapping's \"token\"."};
	if (rest_succeeded(reply))
		return (Diagnosis){ERRCODE_PROTOCOL_VIOLATION, "sent a reply that is not Paimon's",
						   check_uri};
	if (status < 400)
		return (Diagnosis){ERRCODE_CONNECTION_FAILURE, "sent a redirect, which is not followed",
						   check_uri};
	if (status == 405 || status == 501)
		return (Diagnosis){ERRCODE_FEATURE_NOT_SUPPORTED, "does not support a request"};
	if (status == 408 || status == 429 || status >= 500)
		return (Diagnosis){ERRCODE_CONNECTION_FAILURE, "is failing or overloaded"};
	if (string_starts_with(reply->request, "GET " CONFIG_PATH))
		return (Diagnosis){
			ERRCODE_INVALID_PARAMETER_VALUE, "has no such warehouse, or is no Paimon catalog",
			"Check the server's options \"warehouse\" and \"uri\". The \"uri\" ends before \"/v1\"."};
	if (status == 404)
		return (Diagnosis){ERRCODE_UNDEFINED_TABLE, "no longer has the table or database"};
	return (Diagnosis){ERRCODE_INVALID_PARAMETER_VALUE, "refused a request"};
}

void
rest_fail(const RestReply *reply)
{
	Diagnosis diagnosis = diagnose(reply);

	ereport(ERROR, errcode(diagnosis.code),
			errmsg("Paimon REST catalog \"%s\" %s", reply->client->uri, diagnosis.what),
			errdetail_internal("%s", rest_explain(reply)),
			diagnosis.hint != NULL ? errhint("%s", diagnosis.hint) : 0);
}

void
rest_fail_malformed(const RestReply *reply, const char *key)
{
	ereport(ERROR, errcode(ERRCODE_PROTOCOL_VIOLATION),
			errmsg("Paimon REST catalog \"%s\" sent an invalid reply", reply->client->uri),
			errdetail("The reply to %s has no valid \"%s\".", reply->request, key));
}

json_t *
rest_member(const RestReply *reply, const json_t *object, const char *key, json_type type)
{
	json_t *member = json_object_get(object, key);

	if (member == NULL || json_typeof(member) != type)
		rest_fail_malformed(reply, key);
	return member;
}

/* request.url is only the path, which follows the catalog's URI. */
const RestReply *
rest_send(const RestClient *client, HttpRequest request)
{
	RestReply *reply = palloc(sizeof(RestReply));
	const char *path = request.url;
	StringArray headers = request.headers;
	MemoryContext context = context_create("Paimon catalog request");
	MemoryContext caller = MemoryContextSwitchTo(context);
	const HttpReply *received;

	request.url = psprintf("%s%s", client->uri, path);
	request.ca_file = *client->ca_file != '\0' ? client->ca_file : NULL;
	request.headers = (StringArray){0};
	array_push_all(request.headers, headers);
	if (*client->token != '\0')
		array_push(request.headers,
				   http_header_line("Authorization", psprintf("Bearer %s", client->token)));
	if (request.body.size > 0)
		array_push(request.headers, http_header_line("Content-Type", "application/json"));
	received = http_wait(http_start(&request));
	MemoryContextSwitchTo(caller);

	/* A body that is not JSON raises no error here: the message would quote it, keys and all. */
	*reply = (RestReply){client,
						 psprintf("%s %s", request.method, path),
						 received->status,
						 string_copy_if_any(received->failure),
						 received->was_in_doubt,
						 document_parse_or_null(received->body)};
	if (!json_is_object(reply->document))
		reply->document = NULL;
	MemoryContextDelete(context);
	return reply;
}

static void
merge_strings(json_t *config, json_t *part)
{
	const char *key;
	json_t *value;

	json_object_foreach(part, key, value)
	{
		if (json_is_string(value))
			document_set(config, key, value);
		else
			json_object_del(config, key);
	}
}

static json_t *
fetch_config(const RestClient *client)
{
	const char *path = *client->warehouse != '\0'
						   ? psprintf(CONFIG_PATH "?warehouse=%s", url_escape(client->warehouse))
						   : CONFIG_PATH;
	const RestReply *reply = rest_send(client, (HttpRequest){"GET", path});
	json_t *defaults = json_object_get(reply->document, "defaults");
	json_t *overrides = json_object_get(reply->document, "overrides");
	json_t *config = document_build("{}");

	if (!rest_succeeded(reply) || (defaults == NULL && overrides == NULL))
		rest_fail(reply);
	merge_strings(config, defaults);
	merge_strings(config, overrides);
	return config;
}

Bytes
rest_memo_key(const RestClient *client, const char *subject)
{
	StringInfo key = makeStringInfo();

	append_string(key, client->uri);
	append_string(key, client->warehouse);
	append_string(key, client->token);
	append_string(key, subject);
	return bytes_of_buffer(key);
}

const json_t *
rest_config(const RestClient *client)
{
	Bytes key = rest_memo_key(client, CONFIG_PATH);
	const json_t *config = memo_recall(key);

	if (config != NULL)
		return config;
	config = fetch_config(client);
	memo_keep(key, config, clock_now_millis() + CONFIG_LIFETIME_MILLIS);
	return config;
}

static json_t *
section_of(const json_t *config, const char *prefix)
{
	json_t *section = document_build("{}");
	const char *key;
	json_t *value;

	json_object_foreach(unconstify(json_t *, config), key, value)
	{
		if (string_starts_with(key, prefix))
			document_set(section, key + strlen(prefix), value);
	}
	return section;
}

json_t *
rest_config_section(const RestClient *client, const char *prefix)
{
	return section_of(rest_config(client), prefix);
}

static bool
may_set_header(const char *name)
{
	static const char *const ours[] = {"Authorization", "Content-Length", "Content-Type", "Host",
									   "Transfer-Encoding"};

	for (size_t i = 0; i < lengthof(ours); i++)
		if (pg_strcasecmp(name, ours[i]) == 0)
			return false;
	for (const char *next = name; *next != '\0'; next++)
		if (*next <= ' ' || *next >= 0x7F || *next == ':')
			return false;
	return *name != '\0';
}

static HttpRequest
configured_request(const RestClient *client, const char *method, const char *path)
{
	const json_t *config = rest_config(client);
	const char *prefix = json_string_value(json_object_get(config, "prefix"));
	json_t *headers = section_of(config, "header.");
	HttpRequest request = {method, prefix != NULL && *prefix != '\0'
									   ? psprintf("/v1/%s/%s", url_escape(prefix), path)
									   : psprintf("/v1/%s", path)};
	const char *name;
	json_t *value;

	json_object_foreach(headers, name, value)
	{
		if (may_set_header(name))
			array_push(request.headers, http_header_line(name, json_string_value(value)));
	}
	return request;
}

static const RestReply *
require_object(const RestReply *reply)
{
	if (!rest_succeeded(reply) || reply->document == NULL)
		rest_fail(reply);
	return reply;
}

static const RestReply *
ask(const RestClient *client, const char *path)
{
	return rest_send(client, configured_request(client, "GET", path));
}

const RestReply *
rest_get(const RestClient *client, const char *path)
{
	const RestReply *reply = ask(client, path);

	return reply->status == 404 ? reply : require_object(reply);
}

static void
collect_names(StringArray *names, const RestReply *reply, RestListing listing)
{
	const json_t *page = json_object_get(reply->document, listing.key);

	if (page != NULL && !json_is_null(page) && !json_is_array(page))
		rest_fail_malformed(reply, listing.key);
	for (size_t i = 0; i < json_array_size(page); i++)
	{
		const json_t *item = json_array_get(page, i);
		const char *name = json_string_value(
			listing.member != NULL ? json_object_get(item, listing.member) : item);

		if (name == NULL)
			rest_fail_malformed(reply, listing.key);
		array_push(*names, name);
	}
}

StringArray
rest_list(const RestClient *client, RestListing listing)
{
	const RestReply *reply = ask(client, listing.path);
	Map *tokens = map_create();
	StringArray names = {0};

	if (reply->status == 404 || (listing.is_optional && reply->status == 501))
		return names;
	for (;;)
	{
		const char *token = json_string_value(json_object_get(reply->document, "nextPageToken"));
		int before = names.count;

		collect_names(&names, require_object(reply), listing);
		if (token == NULL || *token == '\0')
			return names;

		/*
		 * Java's RESTApi stops at an empty page, so a catalog may end with one that repeats a
		 * token.
		 */
		if (map_get(tokens, bytes_of_string(token)) != NULL && names.count == before)
			return names;
		if (map_get(tokens, bytes_of_string(token)) != NULL)
			rest_fail_malformed(reply, "nextPageToken");
		map_put(tokens, bytes_of_string(token), token);
		reply = ask(client, psprintf("%s?pageToken=%s", listing.path, url_escape(token)));
	}
}

HttpRequest
rest_prepare_post(const RestClient *client, const char *path, Bytes body)
{
	HttpRequest request = configured_request(client, "POST", path);

	request.body = body;
	request.persistence = HTTP_ONCE;
	return request;
}
