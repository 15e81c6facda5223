#include "storage/object/files.h"

#include "storage/object/input.h"
#include "storage/object/listing.h"
#include "storage/object/objects.h"
#include "storage/object/output.h"
#include "storage/object/publish.h"
#include "storage/object/undo.h"
#include "storage/object/upload.h"

static char *
identify(Store *base_store, const Origin *origin)
{
	const ObjectStore *store = as_object_store(base_store);

	return store->dialect->identity(store->config, origin->path);
}

static void
prefetch(Store *base_store, const Origin *origin, Prefetch what)
{
	ObjectStore *store = as_object_store(base_store);

	switch (what.kind)
	{
		case PREFETCH_WHOLE:
			object_prefetch_whole(store, origin, what.range.size);
			break;
		case PREFETCH_LISTING:
			object_prefetch_listing(store, origin);
			break;
		case PREFETCH_TAIL:
			object_prefetch_tail(store, origin, what.range.size);
			break;
		case PREFETCH_PART:
			object_prefetch_part(store, origin, what.range);
			break;
	}
}

const FileMethods object_files = {
	.resolve = identify,
	.version = identify, /* to learn more would take a request */
	.exists = object_exists,
	.describe = object_describe,
	.has_folder = object_has_folder,
	.list = object_list,
	.walk = object_walk,
	.find_missing = object_find_missing,
	.read_whole = object_read_whole,
	.open = object_open,
	.read = object_read,
	.prefetch = prefetch,
	.reads_ahead = object_reads_ahead,
	.expect = object_expect,
	.fetch_expected = object_fetch_expected,
	.create = upload_create,
	.append = upload_append,
	.finish = upload_finish,
	.publish = object_publish,
	.replace = object_replace,
	.duplicate = object_copy,
	.remove_all = object_remove_all,
	.discard = object_discard,
	.may_exist = object_may_exist,
	.undo_file = object_undo_file,
};
