/*
 * One request to an object store, from its start to its reply or its error. storage/http/ repeats
 * a request that fails on the way; here it is repeated if its keys have expired meanwhile.
 */
#ifndef PAIMON_STORAGE_OBJECT_CALL_H
#define PAIMON_STORAGE_OBJECT_CALL_H

#include "storage/object/store.h"

/* The range of a probe. */
#define FIRST_BYTE ((FileRange){0, 1})

/* Each has a context of its own, below the one that was current at its start. */
typedef struct ObjectCall
{
	MemoryContext context;
	ObjectStore *store;
	const Origin *origin;
	ObjectRequest request;
	HttpCall *http;
	int64 renew_at_millis; /* of the keys that signed it; PG_INT64_MAX if no others will be tried */
} ObjectCall;

/* What the reply to a request for a range holds. */
typedef struct ObjectPart
{
	int64 offset;
	Bytes bytes;
	int64 object_size;
} ObjectPart;

/*
 * The origin and the page token are copied; whatever else the request points to must last as long
 * as the call. With HTTP_HURRY it raises no error.
 */
extern ObjectCall *object_call_start(ObjectStore *store, const ObjectRequest *request);

/* Asks for an object's first byte. Unlike HEAD, that gets an error that says what is wrong. */
extern ObjectCall *object_call_start_probe(ObjectStore *store, const Origin *origin,
										   Persistence persistence);

/* The reply, whatever it is. A call can be awaited any number of times. */
extern const HttpReply *object_call_wait(ObjectCall *call);

/* Both fail for anything but success; the first returns NULL if there is no such object. */
extern const HttpReply *object_call_wait_if_present(ObjectCall *call);
extern const HttpReply *object_call_wait_for_success(ObjectCall *call);

/* Returns false if there is no such object. A range past the end gives no bytes and a size of 0. */
extern bool object_call_wait_for_part(ObjectCall *call, ObjectPart *part);

/*
 * For a copy, or the completion of an upload. A store may send the status 200 before it does such
 * work, and then report in the body that it failed; in that case the request is repeated. Returns
 * an awaited call, whose status can be trusted.
 */
extern ObjectCall *object_call_until_done(ObjectStore *store, const ObjectRequest *request);

/* Why the call failed, in words that hold nothing of a secret. */
extern const char *object_call_cause(ObjectCall *call);
extern void object_call_fail(ObjectCall *call) pg_attribute_noreturn();

/* For a success whose headers or body make no sense. */
extern void object_call_fail_garbled(const ObjectCall *call) pg_attribute_noreturn();

extern void object_call_end(ObjectCall *call);

/* Returns false to give up. It runs in the call's context. */
typedef bool (*CallJudge)(ObjectCall *call);

/*
 * Makes the request for each of the paths, several at a time, and judges the calls in order.
 * Returns the path at which it gave up, or NULL.
 */
extern const char *object_call_for_each(ObjectStore *store, ObjectRequest request,
										const char *table, StringArray paths, CallJudge judge);

#endif
