#include "storage/object/output.h"

#include "storage/object/call.h"
#include "storage/object/objects.h"

void
object_replace(Store *store, const Origin *origin, Bytes content)
{
	Persistence persistence = INTERRUPTS_CAN_BE_PROCESSED() ? HTTP_RETRY : HTTP_HURRY;
	ObjectCall *call = object_call_start(
		as_object_store(store), &(ObjectRequest){OBJECT_PUT, origin, persistence, .body = content});

	object_call_wait_for_success(call);
	object_call_end(call);
}

bool
object_copy(Store *base_store, const Origin *from, const Origin *to, CreatedFiles *created)
{
	ObjectStore *store = as_object_store(base_store);
	StoredFile source;

	if (!object_describe(base_store, from, &source) || source.size > store->dialect->max_copy_size)
		return false;
	created_files_add(created, to->path);
	object_call_wait_for_success(
		object_call_until_done(store, &(ObjectRequest){OBJECT_COPY, to, .source = from->path}));
	return true;
}

static bool
require_removed(ObjectCall *call)
{
	object_call_wait_if_present(call);
	return true;
}

void
object_remove_all(Store *store, const char *table, StringArray paths)
{
	object_call_for_each(as_object_store(store), (ObjectRequest){OBJECT_DELETE}, table, paths,
						 require_removed);
}
