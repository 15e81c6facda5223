/*
 * HTTP requests, many at once, over connections that the process keeps. There are no threads:
 * transfers advance while one is awaited, and in http_advance(). No redirect is followed.
 */
#ifndef PAIMON_STORAGE_HTTP_HTTP_H
#define PAIMON_STORAGE_HTTP_HTTP_H

#include "base/array.h"

/* How a request that gets no reply, 408, 429 or a 5xx is treated. */
typedef enum Persistence
{
	HTTP_RETRY, /* sent again, with growing pauses */
	HTTP_ONCE,
	HTTP_HURRY /* for an abort, which cannot be cancelled: given up within seconds */
} Persistence;

typedef struct HttpUsage
{
	int64 requests;
	int64 bytes_received;
} HttpUsage;

static inline void
usage_add(HttpUsage *total, const HttpUsage *more)
{
	total->requests += more->requests;
	total->bytes_received += more->bytes_received;
}

/* What it points to must last as long as the call. */
typedef struct HttpRequest
{
	const char *method;
	const char *url;
	StringArray headers; /* made by http_header_line() */
	Bytes body;
	Persistence persistence;
	const char *ca_file;	   /* NULL for the system's authorities */
	size_t expected_size;	   /* of the reply's body, or 0 */
	const char *passing_fault; /* a 400 with this text in its body is retried too; or NULL */
	HttpUsage *usage;		   /* or NULL */

	/* For AWS Signature Version 4; or NULL. */
	const char *signature_scope;
	const char *signature_key_id;
	const char *signature_secret;
} HttpRequest;

typedef struct HttpReply
{
	int status;			 /* 0 if there was no whole reply */
	const char *failure; /* then, why */
	Bytes body;

	/* Did an attempt that may have reached the server end with no reply, or with a 5xx? */
	bool was_in_doubt;
} HttpReply;

static inline bool
http_succeeded(const HttpReply *reply)
{
	return reply->status / 100 == 2;
}

typedef struct HttpCall HttpCall;

/* The call is abandoned when the current context is reset. */
extern HttpCall *http_start(const HttpRequest *request);

/* It can be cancelled, and raises no error of its own. */
extern const HttpReply *http_wait(HttpCall *call);

/* Starts an awaited call anew, with other headers or keys. was_in_doubt is not cleared. */
extern void http_repeat(HttpCall *call, const HttpRequest *request);

/* Of a call that has been awaited. NULL if the reply has no such header. */
extern const char *http_reply_header(const HttpCall *call, const char *name);

/* Moves what has arrived, without waiting. */
extern void http_advance(void);

/* Fails, without showing the value, if it would not stay one line. */
extern const char *http_header_line(const char *name, const char *value);

/* Since 1970, or -1 if it is no date. */
extern int64 http_date_millis(const char *date);

/* Percent-encodes all but RFC 3986's unreserved characters. */
extern char *url_escape(const char *text);

/* As in a form: "+" is a space. */
extern char *url_unescape(const char *text);

/*
 * An http or https URL with no user, query or fragment, and no final slash; otherwise NULL. Without
 * a scheme it is https.
 */
extern char *endpoint_url(const char *endpoint);

#endif
