#include "storage/s3/output.h"

#include "base/clock.h"
#include "base/hash.h"
#include "storage/s3/objects.h"

/* S3 copies up to 5 GB, but is nearly silent meanwhile, which would count as a stall. */
#define MAX_COPY_SIZE (INT64CONST(512) * 1024 * 1024)

#define RACE_ATTEMPTS 8
#define RACE_PAUSE_MILLIS 50

typedef S3Call *(*CallStarter)(S3Client *client, const Origin *origin);

/* Returns false to give up. */
typedef bool (*CallJudge)(S3Call *call);

static S3Call *
start_creation(S3Client *client, const Origin *origin, Bytes content)
{
	return s3_start(client,
					&(S3Request){"PUT", origin, .body = content,
								 .header = client->store.is_oss ? "x-oss-forbid-overwrite: true"
																: "If-None-Match: *"});
}

static bool
name_was_taken(const HttpReply *reply)
{
	return reply->status == 412 ||
		   (reply->status == 409 && strcmp(s3_error_code(reply), "FileAlreadyExists") == 0);
}

/* A gateway that repeats a put makes the store refuse it because of its own object. */
static bool
may_have_been_stored(const HttpReply *reply)
{
	return reply->was_in_doubt || reply->status == 409 || reply->status == 412;
}

/* A store that ignores the condition would let two commits take one id, and lose the first. */
static void
require_conditional_puts(S3Client *client, const Origin *origin)
{
	static uint64 trusted_bucket;
	const char *name = last_dir_separator(origin->path) + 1;
	const char *bucket_path = pnstrdup(origin->path, s3_key(origin->path) - origin->path);
	uint64 bucket = hash_of_bytes(bytes_of_string(s3_identity(client, bucket_path)));
	const char *path;
	S3Call *call = NULL;
	bool may_exist = false;

	if (bucket == trusted_bucket)
		return;
	path =
		psprintf("%.*s.%s.%s.tmp", (int) (name - origin->path), origin->path, name, random_uuid());
	for (int put = 0; put < 2; put++)
	{
		call = start_creation(client, origin_create(origin->table, path), bytes_of_string("probe"));
		may_exist |= s3_succeeded(s3_wait(call)) || may_have_been_stored(s3_wait(call));
		if (!s3_succeeded(s3_wait(call)))
			break;
	}
	if (may_exist)
		s3_discard(client, (StringArray){&path, 1, 1});
	if (s3_succeeded(s3_wait(call)) || s3_wait(call)->status == 501)
		fail_unsupported("change", origin->table, "an object store without conditional puts");
	if (!name_was_taken(s3_wait(call)))
		s3_fail(call);
	trusted_bucket = bucket;
}

static void fail_in_doubt(S3Call *call) pg_attribute_noreturn();

static void
fail_in_doubt(S3Call *call)
{
	ereport(ERROR, errcode(ERRCODE_TRANSACTION_RESOLUTION_UNKNOWN),
			errmsg("could not learn whether \"%s\" of Paimon table \"%s\" was published: %s",
				   call->origin->path, call->origin->table, s3_cause(call)));
}

/* Returns false if the object cannot be read. */
static bool
read_back(S3Client *client, const Origin *origin, Bytes content, bool *is_ours)
{
	const HttpReply *reply = s3_wait(s3_start(client, &(S3Request){"GET", origin}));

	*is_ours = reply->status == 200 && bytes_equal(reply->body, content);
	return reply->status == 200;
}

/*
 * A conditional put can be sent any number of times. But a refusal may be due to our own object,
 * and once a reply is lost, a request may yet arrive. Only the object itself can settle that.
 */
void
s3_publish(S3Client *client, const Origin *origin, Bytes content, bool *may_be_visible)
{
	bool in_doubt = false;

	require_conditional_puts(client, origin);
	for (int attempt = 1;; attempt++)
	{
		S3Call *call = start_creation(client, origin, content);
		const HttpReply *reply;
		bool is_ours;

		*may_be_visible = true;
		reply = s3_wait(call);
		if (s3_succeeded(reply))
			return;
		in_doubt |= may_have_been_stored(reply);
		*may_be_visible = in_doubt;
		if (in_doubt && read_back(client, origin, content, &is_ours))
		{
			*may_be_visible = is_ours;
			return;
		}

		/* AWS answers 409 while another put of the key is under way. */
		if (reply->status == 409 && attempt < RACE_ATTEMPTS)
			clock_sleep(RACE_PAUSE_MILLIS * attempt);
		else if (in_doubt)
			fail_in_doubt(call);
		else
			s3_fail(call);
	}
}

void
s3_replace(S3Client *client, const Origin *origin, Bytes content)
{
	S3Call *call =
		s3_start(client, &(S3Request){"PUT", origin, .body = content,
									  .persistence =
										  INTERRUPTS_CAN_BE_PROCESSED() ? HTTP_RETRY : HTTP_HURRY});

	s3_wait_for_success(call);
	s3_end(call);
}

bool
s3_copy(S3Client *client, const Origin *from, const Origin *to, StagedFiles *staged)
{
	S3Request request = {"PUT", to};
	StoredFile source;

	if (!s3_describe(client, from, &source) || source.size > MAX_COPY_SIZE)
		return false;
	staged_files_add(staged, to->path);
	request.header = http_header_line("x-amz-copy-source", s3_escaped_path(from->path));
	s3_wait_for_success(s3_request_result(client, &request, "/CopyObjectResult"));
	return true;
}

/* Makes a request for each path, several at a time. Returns the path at which it gave up, or NULL.
 */
static const char *
request_each(S3Client *client, const char *table, StringArray paths, CallStarter start,
			 CallJudge judge)
{
	MemoryContext context = context_create("Paimon requests");
	MemoryContext caller = MemoryContextSwitchTo(context);
	S3Call *calls[S3_CONCURRENT_REQUESTS];
	int started = 0;
	int judged = 0;

	for (; judged < paths.count; judged++)
	{
		S3Call *call;

		for (; started < Min(paths.count, judged + S3_CONCURRENT_REQUESTS); started++)
			calls[started % S3_CONCURRENT_REQUESTS] =
				start(client, &(Origin){table, paths.items[started]});
		call = calls[judged % S3_CONCURRENT_REQUESTS];
		MemoryContextSwitchTo(call->context);
		if (!judge(call))
			break;
		MemoryContextSwitchTo(context);
		s3_end(call);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return judged < paths.count ? paths.items[judged] : NULL;
}

static S3Call *
start_removal(S3Client *client, const Origin *origin)
{
	return s3_start(client, &(S3Request){"DELETE", origin});
}

static bool
require_removed(S3Call *call)
{
	s3_wait_if_present(call);
	return true;
}

void
s3_remove_all(S3Client *client, const char *table, StringArray paths)
{
	request_each(client, table, paths, start_removal, require_removed);
}

static S3Call *
start_hurried_removal(S3Client *client, const Origin *origin)
{
	return s3_start(client, &(S3Request){"DELETE", origin, .persistence = HTTP_HURRY});
}

static bool
warn_unless_removed(S3Call *call)
{
	if (s3_succeeded(s3_wait(call)) || s3_wait(call)->status == 404)
		return true;
	ereport(WARNING,
			errmsg("could not remove unused file \"%s\": %s", call->origin->path, s3_cause(call)),
			errhint("paimon.remove_orphan_files() removes such files."));
	return false;
}

void
s3_discard(S3Client *client, StringArray paths)
{
	HOLD_INTERRUPTS();
	request_each(client, "", paths, start_hurried_removal, warn_unless_removed);
	RESUME_INTERRUPTS();
}

static S3Call *
start_probe(S3Client *client, const Origin *origin)
{
	return s3_start_probe(client, origin, HTTP_RETRY);
}

static bool
is_present(S3Call *call)
{
	ObjectPart part;

	return s3_wait_for_part(call, &part);
}

const char *
s3_find_missing(S3Client *client, const char *table, StringArray paths)
{
	return request_each(client, table, paths, start_probe, is_present);
}

int
s3_glance(S3Client *client, const char *path, Bytes *content)
{
	const Origin origin = {"", path};
	const HttpReply *reply;
	S3Call *call;
	int status;

	HOLD_INTERRUPTS();
	call = content != NULL
			   ? s3_start(client, &(S3Request){"GET", &origin, .persistence = HTTP_HURRY})
			   : s3_start_probe(client, &origin, HTTP_HURRY);
	reply = s3_wait(call);
	RESUME_INTERRUPTS();
	status = reply->status;
	if (content != NULL)
		*content = bytes_copy(reply->body);
	s3_end(call);
	return status;
}
