#include "storage/object/call.h"

#include "base/clock.h"

#define ATTEMPTS_UNTIL_DONE 3

/* Of one operation on many objects. */
#define CONCURRENT_REQUESTS 16

static HttpRequest
http_request_for(const ObjectCall *call)
{
	ObjectStore *store = call->store;
	HttpRequest http;

	/* Asking the catalog could fail, or take long, and an abort can afford neither. */
	if (call->request.persistence != HTTP_HURRY)
		object_store_renew_keys(store);
	http = store->dialect->build(store->config, &call->request);
	http.persistence = call->request.persistence;
	http.expected_size = call->request.range.size;
	http.usage = store->base.usage;
	store->dialect->sign(store->config, &http);
	return http;
}

ObjectCall *
object_call_start(ObjectStore *store, const ObjectRequest *request)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "Paimon request", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	ObjectCall *call = palloc(sizeof(ObjectCall));
	HttpRequest http;

	*call = (ObjectCall){context, store,
						 origin_create(request->origin->table, pstrdup(request->origin->path)),
						 *request, .renew_at_millis = PG_INT64_MAX};
	call->request.origin = call->origin;
	call->request.page_token = string_copy_if_any(request->page_token);
	http = http_request_for(call);
	call->http = http_start(&http);
	if (store->key_source != NULL && request->persistence != HTTP_HURRY)
		call->renew_at_millis = store->renew_at_millis;
	MemoryContextSwitchTo(caller);
	return call;
}

ObjectCall *
object_call_start_probe(ObjectStore *store, const Origin *origin, Persistence persistence)
{
	return object_call_start(store, &(ObjectRequest){OBJECT_GET, origin, persistence, FIRST_BYTE});
}

/*
 * A request that was started ahead can lie unsent, as under an idle cursor, until its keys have
 * expired. If it is refused then, it is signed again with new keys, once.
 */
const HttpReply *
object_call_wait(ObjectCall *call)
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

const HttpReply *
object_call_wait_if_present(ObjectCall *call)
{
	const HttpReply *reply = object_call_wait(call);
	MemoryContext caller = MemoryContextSwitchTo(call->context);
	bool is_absent = call->store->dialect->says_absent(reply);

	MemoryContextSwitchTo(caller);
	return is_absent ? NULL : object_call_wait_for_success(call);
}

const HttpReply *
object_call_wait_for_success(ObjectCall *call)
{
	const HttpReply *reply = object_call_wait(call);

	if (!http_succeeded(reply))
		object_call_fail(call);
	return reply;
}

bool
object_call_wait_for_part(ObjectCall *call, ObjectPart *part)
{
	const HttpReply *reply = object_call_wait(call);
	StringArray numbers;
	char *range;
	int64 last;

	*part = (ObjectPart){0};
	if (reply->status == 416)
		return true;
	if (object_call_wait_if_present(call) == NULL)
		return false;
	part->bytes = reply->body;
	part->object_size = (int64) reply->body.size;
	if (reply->status != 206)
		return true;

	/* bytes <first>-<last>/<size> */
	range = unconstify(char *, http_reply_header(call->http, "Content-Range"));
	if (range == NULL || !string_starts_with(range, "bytes ") || strchr(range, '/') == NULL)
		object_call_fail_garbled(call);
	*strchr(range, '/') = '-';
	numbers = string_split(range + strlen("bytes "), '-');
	if (reply->body.size == 0 && numbers.count > 0 && strcmp(array_last(numbers), "0") == 0)
		return true;
	if (numbers.count != 3 || !parse_integer(numbers.items[0], &part->offset) ||
		!parse_integer(numbers.items[1], &last) ||
		!parse_integer(numbers.items[2], &part->object_size) || last >= part->object_size ||
		last - part->offset + 1 != (int64) reply->body.size)
		object_call_fail_garbled(call);
	return true;
}

ObjectCall *
object_call_until_done(ObjectStore *store, const ObjectRequest *request)
{
	for (int attempt = 1;; attempt++)
	{
		ObjectCall *call = object_call_start(store, request);
		const HttpReply *reply = object_call_wait(call);

		if (!http_succeeded(reply) || store->dialect->says_done(request->action, reply))
			return call;
		if (attempt == ATTEMPTS_UNTIL_DONE)
			object_call_fail(call);
	}
}

static ObjectFailure
explain_failure(ObjectCall *call)
{
	const HttpReply *reply = object_call_wait(call);

	return call->store->dialect->explain_failure(call->store->config, call->http, reply);
}

const char *
object_call_cause(ObjectCall *call)
{
	return explain_failure(call).cause;
}

static const char *
verb_of(ObjectAction action)
{
	if (action == OBJECT_GET || action == OBJECT_LIST)
		return "read";
	return action == OBJECT_DELETE || action == UPLOAD_ABORT ? "remove" : "write";
}

static void report(const ObjectCall *call, ObjectFailure failure) pg_attribute_noreturn();

static void
report(const ObjectCall *call, ObjectFailure failure)
{
	ereport(ERROR, errcode(failure.sqlstate),
			errmsg("could not %s \"%s\" of Paimon table \"%s\": %s", verb_of(call->request.action),
				   call->origin->path, call->origin->table, failure.cause),
			failure.detail != NULL ? errdetail("%s", failure.detail) : 0,
			failure.hint != NULL ? errhint("%s", failure.hint) : 0);
}

void
object_call_fail(ObjectCall *call)
{
	ObjectFailure failure = explain_failure(call);

	/* The dialect's hint would send the user to a user mapping whose keys were not used. */
	if (call->store->key_source != NULL &&
		(failure.sqlstate == ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION ||
		 failure.sqlstate == ERRCODE_INSUFFICIENT_PRIVILEGE))
		failure.hint = "The keys are those that the REST catalog hands out for this table.";
	report(call, failure);
}

void
object_call_fail_garbled(const ObjectCall *call)
{
	report(call, call->store->dialect->explain_garbled(call->store->config));
}

void
object_call_end(ObjectCall *call)
{
	MemoryContextDelete(call->context);
}

const char *
object_call_for_each(ObjectStore *store, ObjectRequest request, const char *table,
					 StringArray paths, CallJudge judge)
{
	MemoryContext context = context_create("Paimon requests");
	MemoryContext caller = MemoryContextSwitchTo(context);
	ObjectCall *calls[CONCURRENT_REQUESTS];
	int started = 0;
	int judged = 0;

	for (; judged < paths.count; judged++)
	{
		ObjectCall *call;

		for (; started < Min(paths.count, judged + CONCURRENT_REQUESTS); started++)
		{
			const Origin origin = {table, paths.items[started]};

			request.origin = &origin;
			calls[started % CONCURRENT_REQUESTS] = object_call_start(store, &request);
		}
		call = calls[judged % CONCURRENT_REQUESTS];
		MemoryContextSwitchTo(call->context);
		if (!judge(call))
			break;
		MemoryContextSwitchTo(context);
		object_call_end(call);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return judged < paths.count ? paths.items[judged] : NULL;
}
