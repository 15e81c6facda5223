/*
 * Publishes an object, such as snapshot-N, by a put that the store refuses if the name is taken.
 *
 * The hard part is a put in doubt. If its reply is lost, or is a 5xx, the store may have kept the
 * object all the same, and a request that timed out may still arrive later. Repeating the put is
 * safe, but a refusal then proves nothing: the object in the way may be our own. Only the object
 * can settle it, so we read it back:
 *
 * - It has our content: we have published it.
 * - It has other content: another writer won, and no put of ours can succeed any more.
 * - It is absent, or cannot be read: ours may yet appear, and the error says that we do not know.
 *
 * What must stay true: *may_be_visible is set before we wait for a put, since a cancel can end the
 * wait, and is cleared only on proof that no put of ours was or will be kept. The caller removes
 * the files that a snapshot names if it is false, and a snapshot without its files ruins the table.
 */
#include "storage/object/publish.h"

#include "base/clock.h"
#include "base/hash.h"
#include "storage/object/call.h"
#include "storage/object/undo.h"

#define RACE_ATTEMPTS 8
#define RACE_PAUSE_MILLIS 50

static ObjectCall *
start_creation(ObjectStore *store, const Origin *origin, Bytes content)
{
	return object_call_start(store,
							 &(ObjectRequest){OBJECT_PUT_IF_ABSENT, origin, .body = content});
}

/* A refusal counts too: a gateway may have repeated our put, which then met our own object. */
static bool
may_have_been_stored(const HttpReply *reply)
{
	return reply->was_in_doubt || reply->status == 409 || reply->status == 412;
}

/*
 * A store that ignores the condition would let two commits take one id, and lose the first. So we
 * put a temporary object twice, and expect the second put to be refused. The process remembers the
 * last bucket that passed.
 */
static void
require_conditional_puts(ObjectStore *store, const Origin *origin)
{
	static uint64 trusted_bucket;
	const char *bucket_path = pnstrdup(origin->path, object_key(origin->path) - origin->path);
	uint64 bucket =
		hash_of_bytes(bytes_of_string(store->dialect->identity(store->config, bucket_path)));
	const char *path;
	ObjectCall *call = NULL;
	bool may_exist = false;

	if (bucket == trusted_bucket)
		return;
	path = temporary_path(origin->path);
	for (int put = 0; put < 2; put++)
	{
		call = start_creation(store, origin_create(origin->table, path), bytes_of_string("probe"));
		may_exist |=
			http_succeeded(object_call_wait(call)) || may_have_been_stored(object_call_wait(call));
		if (!http_succeeded(object_call_wait(call)))
			break;
	}
	if (may_exist)
		object_discard_one(&store->base, path);
	if (http_succeeded(object_call_wait(call)) || object_call_wait(call)->status == 501)
		fail_unsupported("change", origin->table, "an object store without conditional puts");
	if (!store->dialect->says_name_taken(object_call_wait(call)))
		object_call_fail(call);
	trusted_bucket = bucket;
}

static void fail_in_doubt(ObjectCall *call) pg_attribute_noreturn();

static void
fail_in_doubt(ObjectCall *call)
{
	ereport(ERROR, errcode(ERRCODE_TRANSACTION_RESOLUTION_UNKNOWN),
			errmsg("could not learn whether \"%s\" of Paimon table \"%s\" was published: %s",
				   call->origin->path, call->origin->table, object_call_cause(call)));
}

/* Returns false if the object cannot be read, be it absent or not. */
static bool
read_back(ObjectStore *store, const Origin *origin, Bytes content, bool *is_ours)
{
	const HttpReply *reply =
		object_call_wait(object_call_start(store, &(ObjectRequest){OBJECT_GET, origin}));

	*is_ours = reply->status == 200 && bytes_equal(reply->body, content);
	return reply->status == 200;
}

void
object_publish(Store *base_store, const Origin *origin, Bytes content, bool *may_be_visible)
{
	ObjectStore *store = as_object_store(base_store);
	bool in_doubt = false;

	require_conditional_puts(store, origin);
	for (int attempt = 1;; attempt++)
	{
		ObjectCall *call = start_creation(store, origin, content);
		const HttpReply *reply;
		bool is_ours;

		*may_be_visible = true;
		reply = object_call_wait(call);
		if (http_succeeded(reply))
			return;
		in_doubt |= may_have_been_stored(reply);
		*may_be_visible = in_doubt;
		if (in_doubt && read_back(store, origin, content, &is_ours))
		{
			*may_be_visible = is_ours;
			return;
		}

		/* 409 can mean that another put of the key is under way, which may yet fail. */
		if (reply->status == 409 && attempt < RACE_ATTEMPTS)
			clock_sleep(RACE_PAUSE_MILLIS * attempt);
		else if (in_doubt)
			fail_in_doubt(call);
		else
			object_call_fail(call);
	}
}
