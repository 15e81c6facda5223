/* Requests to a REST catalog, and the errors that its replies become. */
#ifndef PAIMON_METASTORE_REST_CLIENT_H
#define PAIMON_METASTORE_REST_CLIENT_H

#include "base/json.h"
#include "storage/http/http.h"

typedef struct RestClient
{
	const char *uri;
	const char *warehouse; /* the catalog's name for it; may be empty, as may the others */
	const char *token;
	const char *ca_file;
} RestClient;

typedef struct RestReply
{
	const RestClient *client;
	const char *request; /* for messages */
	int status;			 /* 0 if there was no whole reply */
	const char *failure; /* then, why */
	bool was_in_doubt;	 /* may it have been carried out, whatever the status says? */
	json_t *document;	 /* NULL unless the body is a JSON object */
} RestReply;

typedef struct RestListing
{
	const char *path;
	const char *key;	/* of a page's array */
	const char *member; /* that has an item's name; NULL if the items are names */
	bool is_optional;	/* a catalog that does not offer it has nothing to list */
} RestListing;

/* For metastore/rest/memo.h. The key holds the token, so no user gets what another was told. */
extern Bytes rest_memo_key(const RestClient *client, const char *subject);

/* An object of strings: what the catalog tells its clients about itself. */
extern const json_t *rest_config(const RestClient *client);

/* Its members that have the prefix, without it. */
extern json_t *rest_config_section(const RestClient *client, const char *prefix);

/* The path is what follows /v1/<prefix>/, escaped. Fails unless the reply is an object or a 404. */
extern const RestReply *rest_get(const RestClient *client, const char *path);

/* The names on every page. A 404 has none. */
extern StringArray rest_list(const RestClient *client, RestListing listing);

/* A POST is tried once. Sending reports a failure in the reply, and raises no error for it. */
extern HttpRequest rest_prepare_post(const RestClient *client, const char *path, Bytes body);
extern const RestReply *rest_send(const RestClient *client, HttpRequest request);

static inline bool
rest_succeeded(const RestReply *reply)
{
	return reply->status >= 200 && reply->status < 300;
}

/* Fails unless the object, which is part of the reply, has such a member. */
extern json_t *rest_member(const RestReply *reply, const json_t *object, const char *key,
						   json_type type);

/* What went wrong, as a sentence that holds no secret. */
extern const char *rest_explain(const RestReply *reply);
extern void rest_fail(const RestReply *reply) pg_attribute_noreturn();
extern void rest_fail_malformed(const RestReply *reply, const char *key) pg_attribute_noreturn();

#endif
