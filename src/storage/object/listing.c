#include "storage/object/listing.h"

#include "storage/object/read_ahead.h"

/* The name is relative to the folder. A subfolder's ends in a slash, and "" marks the folder. */
typedef void (*KeyVisitor)(const char *name, StoredFile file, void *argument);

typedef struct Listing
{
	MemoryContext context;
	StringArray names;
} Listing;

typedef struct Walk
{
	MemoryContext context;
	const Origin *folder;
	FileVisitor visit;
	void *argument;
} Walk;

static ObjectCall *
start_listing(ObjectStore *store, const Origin *folder, ListDepth depth, const char *token)
{
	return object_call_start(
		store, &(ObjectRequest){OBJECT_LIST, folder, .depth = depth, .page_token = token});
}

static void
visit_page(const ObjectCall *call, const ListingPage *page, KeyVisitor visit, void *argument)
{
	const char *prefix = folder_key_prefix(call->origin->path);

	array_each(entry, page->entries)
	{
		CHECK_FOR_INTERRUPTS();
		if (!string_starts_with(entry.path, prefix))
			object_call_fail_garbled(call);
		visit(entry.path + strlen(prefix), entry, argument);
	}
}

/* The visitor runs in a context that lasts for one page, while the next page is on its way. */
static void
list_keys(ObjectStore *store, const Origin *folder, ListDepth depth, KeyVisitor visit,
		  void *argument)
{
	ObjectCall *call =
		depth == LIST_ONE_LEVEL ? ahead_claim(store, (Prefetch){PREFETCH_LISTING}, folder) : NULL;

	if (call == NULL)
		call = start_listing(store, folder, depth, NULL);
	while (call != NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(call->context);
		ListingPage page = {0};
		ObjectCall *next = NULL;

		if (!store->dialect->read_listing(object_call_wait_for_success(call), &page))
			object_call_fail_garbled(call);

		/* A page can be empty and yet not be the last. */
		if (page.next_token != NULL && (depth != LIST_FIRST_KEY || page.entries.count == 0))
		{
			next = start_listing(store, folder, depth, page.next_token);
			MemoryContextSetParent(next->context, caller);
		}
		visit_page(call, &page, visit, argument);
		MemoryContextSwitchTo(caller);
		object_call_end(call);
		call = next;
	}
}

static void
note_any(const char *name, StoredFile file, void *found)
{
	*(bool *) found = true;
}

bool
object_has_folder(Store *store, const Origin *folder)
{
	bool found = false;

	list_keys(as_object_store(store), folder, LIST_FIRST_KEY, note_any, &found);
	return found;
}

static void
collect_name(const char *name, StoredFile file, void *argument)
{
	Listing *listing = argument;
	MemoryContext page = MemoryContextSwitchTo(listing->context);
	const char *plain = pnstrdup(name, strcspn(name, "/"));

	if (is_plain_file_name(plain))
		array_push(listing->names, plain);
	MemoryContextSwitchTo(page);
}

StringArray
object_list(Store *store, const Origin *folder)
{
	Listing listing = {CurrentMemoryContext};

	list_keys(as_object_store(store), folder, LIST_ONE_LEVEL, collect_name, &listing);
	return listing.names;
}

/* Hadoop marks folders with keys that end in a slash. Like keys with "..", they are no files. */
static void
visit_file(const char *name, StoredFile file, void *argument)
{
	const Walk *walk = argument;
	MemoryContext page = CurrentMemoryContext;

	file.path = psprintf("%s/%s", walk->folder->path, name);
	if (!is_plain_path(name))
		return;
	MemoryContextSwitchTo(walk->context);
	walk->visit(&file, walk->argument);
	MemoryContextSwitchTo(page);
}

void
object_walk(Store *store, const Origin *folder, FileVisitor visit, void *argument)
{
	list_keys(as_object_store(store), folder, LIST_ALL_LEVELS, visit_file,
			  &(Walk){CurrentMemoryContext, folder, visit, argument});
}

void
object_prefetch_listing(ObjectStore *store, const Origin *folder)
{
	if (ahead_wants(store, (Prefetch){PREFETCH_LISTING}, folder, 0))
		ahead_offer(start_listing(store, folder, LIST_ONE_LEVEL, NULL),
					(Prefetch){PREFETCH_LISTING});
}
