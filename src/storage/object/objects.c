#include "storage/object/objects.h"

#include "storage/object/read_ahead.h"

Bytes
object_read_whole(Store *base_store, const Origin *origin)
{
	ObjectStore *store = as_object_store(base_store);
	ObjectCall *call = ahead_claim(store, (Prefetch){PREFETCH_WHOLE}, origin);
	const HttpReply *reply;
	Bytes content = {0};

	origin_trace(origin, "reading");
	if (call == NULL)
		call = object_call_start(store, &(ObjectRequest){OBJECT_GET, origin});
	reply = object_call_wait_if_present(call);
	if (reply != NULL)
		content = bytes_copy(reply->body);
	object_call_end(call);
	return content;
}

bool
object_exists(Store *base_store, const Origin *origin)
{
	ObjectStore *store = as_object_store(base_store);
	ObjectCall *call = ahead_claim(store, (Prefetch){PREFETCH_WHOLE}, origin);
	ObjectPart part;
	bool exists;

	if (call == NULL)
		call = object_call_start_probe(store, origin, HTTP_RETRY);
	exists = object_call_wait_for_part(call, &part);
	object_call_end(call);
	return exists;
}

bool
object_describe(Store *base_store, const Origin *origin, StoredFile *file)
{
	ObjectStore *store = as_object_store(base_store);
	ObjectCall *call = object_call_start_probe(store, origin, HTTP_RETRY);
	ObjectPart part;
	bool exists;

	/* An empty object has no first byte, and the refusal does not say when it was written. */
	if (object_call_wait(call)->status == 416)
	{
		object_call_end(call);
		call = object_call_start(store, &(ObjectRequest){OBJECT_GET, origin});
	}
	exists = object_call_wait_for_part(call, &part);
	if (exists)
	{
		const char *date = http_reply_header(call->http, "Last-Modified");

		file->size = part.object_size;
		file->modified_millis = date != NULL ? http_date_millis(date) : -1;
		if (file->modified_millis < 0)
			object_call_fail_garbled(call);
	}
	object_call_end(call);
	return exists;
}

void
object_prefetch_whole(ObjectStore *store, const Origin *origin, int64 likely_size)
{
	ObjectCall *call;

	if (!ahead_wants(store, (Prefetch){PREFETCH_WHOLE}, origin, likely_size))
		return;
	call = object_call_start(store, &(ObjectRequest){OBJECT_GET, origin});
	ahead_charge(call, Max(likely_size, 0));
	ahead_offer(call, (Prefetch){PREFETCH_WHOLE});
}

static bool
is_present(ObjectCall *call)
{
	ObjectPart part;

	return object_call_wait_for_part(call, &part);
}

const char *
object_find_missing(Store *store, const char *table, StringArray paths)
{
	const char *missing = object_call_for_each(as_object_store(store),
											   (ObjectRequest){OBJECT_GET, .range = FIRST_BYTE},
											   table, paths, is_present);

	errno = ENOENT;
	return missing;
}
