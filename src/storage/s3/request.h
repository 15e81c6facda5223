/* One request to an object store: its address, its signature and the wording of its failure. */
#ifndef PAIMON_STORAGE_S3_REQUEST_H
#define PAIMON_STORAGE_S3_REQUEST_H

#include "storage/backend.h"

/* Of one operation on many objects. */
#define S3_CONCURRENT_REQUESTS 16

typedef struct S3Request
{
	const char *method;
	const Origin *origin;
	const char *query; /* as it is signed: sorted, escaped, and with "=" after each name */
	bool is_for_bucket;
	const char *header; /* one more line, or NULL */
	Bytes body;			/* must last as long as the call */
	size_t expected_size;
	Persistence persistence;
} S3Request;

/* Each has a context of its own, below the one that was current at its start. */
typedef struct S3Call
{
	MemoryContext context;
	S3Client *client;
	const Origin *origin;
	S3Request request;
	HttpCall *http;
	int64 renew_at_millis; /* of the keys that signed it; PG_INT64_MAX if no others will be tried */
} S3Call;

/* The part of a remote path after the bucket and its slash. */
extern const char *s3_key(const char *path);

/* /<bucket>/<key>, escaped. */
extern const char *s3_escaped_path(const char *path);

/* The same for all servers that reach the object, and for no others. */
extern char *s3_identity(const S3Client *client, const char *path);

/* Sets when the key source is next asked: well before the present keys lapse. */
extern void s3_plan_renewal(S3Client *client);

/* With HTTP_HURRY it raises no error. */
extern S3Call *s3_start(S3Client *client, const S3Request *request);

/* The reply, whatever it is. */
extern const HttpReply *s3_wait(S3Call *call);

/* Returns NULL if there is no such object, and fails for anything else but success. */
extern const HttpReply *s3_wait_if_present(S3Call *call);
extern const HttpReply *s3_wait_for_success(S3Call *call);

/*
 * For work whose status is sent before it is done, so that an error can come with a 200. Returns an
 * awaited call, whose reply has the element unless its status is a failure.
 */
extern S3Call *s3_request_result(S3Client *client, const S3Request *request, const char *element);

static inline bool
s3_succeeded(const HttpReply *reply)
{
	return reply->status / 100 == 2;
}

/* Such as "NoSuchKey". Empty if the reply has none. */
extern const char *s3_error_code(const HttpReply *reply);

/* Why the call failed, in words that hold nothing of a secret. */
extern const char *s3_cause(S3Call *call);
extern void s3_fail(S3Call *call) pg_attribute_noreturn();
extern void s3_fail_garbled(const S3Call *call) pg_attribute_noreturn();

extern void s3_end(S3Call *call);

#endif
