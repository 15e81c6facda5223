#include "storage/s3/objects.h"

#include <time.h>

#include "base/clock.h"
#include "base/xml.h"
#include "storage/object/read_ahead.h"

#define RESULT "/ListBucketResult"

typedef enum Depth
{
	FIRST_KEY,
	ONE_LEVEL,
	ALL_LEVELS
} Depth;

/* A name relative to the folder. One that ends in a slash is a folder's, and "" marks the folder.
 */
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

bool
s3_wait_for_part(S3Call *call, ObjectPart *part)
{
	const HttpReply *reply = s3_wait(call);
	StringArray numbers;
	char *range;
	int64 last;

	*part = (ObjectPart){0};
	if (reply->status == 416)
		return true;
	if (s3_wait_if_present(call) == NULL)
		return false;
	part->bytes = reply->body;
	part->object_size = (int64) reply->body.size;
	if (reply->status != 206)
		return true;

	/* bytes <first>-<last>/<size> */
	range = unconstify(char *, http_reply_header(call->http, "Content-Range"));
	if (range == NULL || !string_starts_with(range, "bytes ") || strchr(range, '/') == NULL)
		s3_fail_garbled(call);
	*strchr(range, '/') = '-';
	numbers = string_split(range + strlen("bytes "), '-');
	if (reply->body.size == 0 && numbers.count > 0 && strcmp(array_last(numbers), "0") == 0)
		return true;
	if (numbers.count != 3 || !parse_integer(numbers.items[0], &part->offset) ||
		!parse_integer(numbers.items[1], &last) ||
		!parse_integer(numbers.items[2], &part->object_size) || last >= part->object_size ||
		last - part->offset + 1 != (int64) reply->body.size)
		s3_fail_garbled(call);
	return true;
}

S3Call *
s3_start_probe(S3Client *client, const Origin *origin, Persistence persistence)
{
	return s3_start(client, &(S3Request){"GET", origin, .header = "Range: bytes=0-0",
										 .expected_size = 1, .persistence = persistence});
}

Bytes
s3_read(S3Client *client, const Origin *origin)
{
	S3Call *call = ahead_claim(client, (Prefetch){PREFETCH_OBJECT}, origin);
	const HttpReply *reply;
	Bytes content = {0};

	origin_trace(origin, "reading");
	if (call == NULL)
		call = s3_start(client, &(S3Request){"GET", origin});
	reply = s3_wait_if_present(call);
	if (reply != NULL)
		content = bytes_copy(reply->body);
	s3_end(call);
	return content;
}

bool
s3_exists(S3Client *client, const Origin *origin)
{
	S3Call *call = ahead_claim(client, (Prefetch){PREFETCH_OBJECT}, origin);
	ObjectPart part;
	bool exists;

	if (call == NULL)
		call = s3_start_probe(client, origin, HTTP_RETRY);
	exists = s3_wait_for_part(call, &part);
	s3_end(call);
	return exists;
}

bool
s3_describe(S3Client *client, const Origin *origin, StoredFile *file)
{
	S3Call *call = s3_start_probe(client, origin, HTTP_RETRY);
	ObjectPart part;
	bool exists;

	/* An empty object has no first byte, and the refusal does not say when it was written. */
	if (s3_wait(call)->status == 416)
	{
		s3_end(call);
		call = s3_start(client, &(S3Request){"GET", origin});
	}
	exists = s3_wait_for_part(call, &part);
	if (exists)
	{
		const char *date = http_reply_header(call->http, "Last-Modified");

		file->size = part.object_size;
		file->modified_millis = date != NULL ? http_date_millis(date) : -1;
		if (file->modified_millis < 0)
			s3_fail_garbled(call);
	}
	s3_end(call);
	return exists;
}

void
s3_prefetch(S3Client *client, const Origin *origin, int64 size)
{
	S3Call *call;

	if (!ahead_wants(client, (Prefetch){PREFETCH_OBJECT}, origin, size))
		return;
	call = s3_start(client, &(S3Request){"GET", origin});
	ahead_charge(call, Max(size, 0));
	ahead_offer(call, (Prefetch){PREFETCH_OBJECT});
}

static const char *
prefix_of(const Origin *folder)
{
	return s3_key(folder->path)[0] != '\0' ? psprintf("%s/", s3_key(folder->path)) : "";
}

/* XML cannot carry every character that a key can have, hence the encoding. */
static S3Call *
start_listing(S3Client *client, const Origin *folder, Depth depth, const char *token)
{
	const char *query =
		psprintf("%s%sencoding-type=url&list-type=2&%sprefix=%s",
				 token != NULL ? psprintf("continuation-token=%s&", url_escape(token)) : "",
				 depth == ONE_LEVEL ? "delimiter=%2F&" : "",
				 depth == FIRST_KEY ? "max-keys=1&" : "", url_escape(prefix_of(folder)));

	return s3_start(client, &(S3Request){"GET", folder, query, .is_for_bucket = true});
}

static XmlDocument
read_listing(S3Call *call)
{
	XmlDocument page = xml_read(s3_wait_for_success(call)->body);

	if (xml_text(page, RESULT) == NULL)
		s3_fail_garbled(call);
	return page;
}

static bool
parse_listed_time(const char *text, int64 *millis)
{
	struct tm time = {0};

	if (strptime(text, "%Y-%m-%dT%H:%M:%S", &time) == NULL)
		return false;
	*millis = timegm(&time) * MILLIS_PER_SECOND;
	return true;
}

static void
visit_page(const S3Call *call, XmlDocument page, KeyVisitor visit, void *argument)
{
	static const StoredFile unknown = {NULL, -1, -1};
	const char *prefix = prefix_of(call->origin);
	bool is_encoded = xml_text(page, RESULT "/EncodingType") != NULL;
	StoredFile file = unknown;

	array_each(element, page)
	{
		bool ends_object = strcmp(element.path, RESULT "/Contents") == 0;

		CHECK_FOR_INTERRUPTS();
		if (strcmp(element.path, RESULT "/Contents/Key") == 0 ||
			strcmp(element.path, RESULT "/CommonPrefixes/Prefix") == 0)
			file.path = is_encoded ? url_unescape(element.text) : element.text;
		else if (strcmp(element.path, RESULT "/Contents/Size") == 0)
			parse_integer(element.text, &file.size);
		else if (strcmp(element.path, RESULT "/Contents/LastModified") == 0)
			parse_listed_time(element.text, &file.modified_millis);
		else if (ends_object || strcmp(element.path, RESULT "/CommonPrefixes") == 0)
		{
			if (file.path == NULL || !string_starts_with(file.path, prefix) ||
				(ends_object && (file.size < 0 || file.modified_millis < 0)))
				s3_fail_garbled(call);
			visit(file.path + strlen(prefix), file, argument);
			file = unknown;
		}
	}
}

/* The visitor runs in a context that lasts for one page. */
static void
list_keys(S3Client *client, const Origin *folder, Depth depth, KeyVisitor visit, void *argument)
{
	S3Call *call =
		depth == ONE_LEVEL ? ahead_claim(client, (Prefetch){PREFETCH_LISTING}, folder) : NULL;

	if (call == NULL)
		call = start_listing(client, folder, depth, NULL);
	while (call != NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(call->context);
		XmlDocument page = read_listing(call);
		const char *truncated = xml_text(page, RESULT "/IsTruncated");
		const char *token = xml_text(page, RESULT "/NextContinuationToken");
		S3Call *next = NULL;

		if (truncated == NULL || (strcmp(truncated, "false") != 0 && token == NULL))
			s3_fail_garbled(call);
		if (strcmp(truncated, "false") != 0 &&
			(depth != FIRST_KEY || xml_text(page, RESULT "/Contents") == NULL))
		{
			next = start_listing(client, folder, depth, token);
			MemoryContextSetParent(next->context, caller);
		}
		visit_page(call, page, visit, argument);
		MemoryContextSwitchTo(caller);
		s3_end(call);
		call = next;
	}
}

static void
note_any(const char *name, StoredFile file, void *found)
{
	*(bool *) found = true;
}

bool
s3_has_folder(S3Client *client, const Origin *folder)
{
	bool found = false;

	list_keys(client, folder, FIRST_KEY, note_any, &found);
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
s3_list(S3Client *client, const Origin *folder)
{
	Listing listing = {CurrentMemoryContext};

	list_keys(client, folder, ONE_LEVEL, collect_name, &listing);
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
s3_walk(S3Client *client, const Origin *folder, FileVisitor visit, void *argument)
{
	list_keys(client, folder, ALL_LEVELS, visit_file,
			  &(Walk){CurrentMemoryContext, folder, visit, argument});
}

void
s3_prefetch_list(S3Client *client, const Origin *folder)
{
	if (ahead_wants(client, (Prefetch){PREFETCH_LISTING}, folder, 0))
		ahead_offer(start_listing(client, folder, ONE_LEVEL, NULL), (Prefetch){PREFETCH_LISTING});
}
