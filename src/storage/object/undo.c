#include "storage/object/undo.h"

#include "storage/object/call.h"

/* Returns the HTTP status of a read, or 0. If content is NULL, only one byte is asked for. */
static int
hurried_read(Store *store, const char *path, Bytes *content)
{
	const Origin origin = {"", path};
	const ObjectRequest request = {OBJECT_GET, &origin, HTTP_HURRY,
								   content != NULL ? (FileRange){0} : FIRST_BYTE};
	const HttpReply *reply;
	ObjectCall *call;
	int status;

	HOLD_INTERRUPTS();
	call = object_call_start(as_object_store(store), &request);
	reply = object_call_wait(call);
	RESUME_INTERRUPTS();
	status = reply->status;
	if (content != NULL)
		*content = bytes_copy(reply->body);
	object_call_end(call);
	return status;
}

/* Returns false if the store is down, so that asking it for more would only be slow. */
static bool
find_series(Store *store, FileSeries series, StringArray *paths)
{
	for (int number = 0;; number++)
	{
		const char *path = psprintf("%s%d%s", series.prefix, number, series.suffix);
		int status = hurried_read(store, path, NULL);

		if (status / 100 != 2)
			return status == 404;
		array_push(*paths, path);
		if (series.companion != NULL)
			array_push(*paths, psprintf("%s%s", path, series.companion));
	}
}

static bool
warn_unless_removed(ObjectCall *call)
{
	if (http_succeeded(object_call_wait(call)) || object_call_wait(call)->status == 404)
		return true;
	ereport(WARNING,
			errmsg("could not remove unused file \"%s\": %s", call->origin->path,
				   object_call_cause(call)),
			errhint("paimon.remove_orphan_files() removes such files."));
	return false;
}

void
object_discard(Store *store, StringArray paths, FileSeriesArray series)
{
	StringArray all = {0};

	array_push_all(all, paths);
	array_each(files, series)
		if (!find_series(store, files, &all))
			break;
	HOLD_INTERRUPTS();
	object_call_for_each(as_object_store(store),
						 (ObjectRequest){OBJECT_DELETE, .persistence = HTTP_HURRY}, "", all,
						 warn_unless_removed);
	RESUME_INTERRUPTS();
}

void
object_discard_one(Store *store, const char *path)
{
	object_discard(store, (StringArray){&path, 1, 1}, (FileSeriesArray){0});
}

bool
object_may_exist(Store *store, const char *path)
{
	return hurried_read(store, path, NULL) != 404;
}

void
object_undo_file(Store *store, const char *path, Bytes content)
{
	Bytes found;

	if (hurried_read(store, path, &found) == 200 && bytes_equal(found, content))
		object_discard_one(store, path);
}
