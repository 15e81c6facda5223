/* A small file is one PUT. A larger one goes in parts, each sent while the next is filled. */
#include "storage/s3/output.h"

#include "base/xml.h"
#include "storage/s3/objects.h"

/* S3 takes parts of 5 MB or more, and 10,000 of them. */
#define PART_SIZE (8 * 1024 * 1024)
#define MAX_PARTS 10000

struct Upload
{
	MemoryContext context; /* holds the buffers and the calls */
	S3Client *client;
	const Origin *origin;
	int64 size;
	StringInfoData filling;
	StringInfoData sending;
	S3Call *part; /* in flight, or NULL */
	int part_count;
	StringInfoData part_list;

	/* For the abort, by when the client may be gone. The id is NULL if there is nothing to abort.
	 */
	const char *escaped_id;
	S3Client last_resort;
};

static void
abort_upload(void *argument)
{
	Upload *upload = argument;
	MemoryContext context, caller;
	S3Call *call;

	if (upload->escaped_id == NULL)
		return;
	context = AllocSetContextCreate(TopMemoryContext, "Paimon upload abort", ALLOCSET_SMALL_SIZES);
	caller = MemoryContextSwitchTo(context);
	HOLD_INTERRUPTS();
	call = s3_start(&upload->last_resort, &(S3Request){"DELETE", upload->origin,
													   psprintf("uploadId=%s", upload->escaped_id),
													   .persistence = HTTP_HURRY});
	if (!s3_succeeded(s3_wait(call)) && s3_wait(call)->status != 404)
		ereport(WARNING, errmsg("could not abort the upload of \"%s\": %s", upload->origin->path,
								s3_cause(call)));
	RESUME_INTERRUPTS();
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

Upload *
upload_begin(S3Client *client, const Origin *origin)
{
	MemoryContext context = context_create("Paimon upload");
	MemoryContext caller = MemoryContextSwitchTo(context);
	Upload *upload = palloc0(sizeof(Upload));

	upload->context = context;
	upload->client = client;
	upload->origin = origin_create(pstrdup(origin->table), pstrdup(origin->path));
	initStringInfo(&upload->filling);
	on_context_reset(abort_upload, upload);
	MemoryContextSwitchTo(caller);
	return upload;
}

/* They may have been renewed since the last part. */
static void
keep_keys_for_abort(Upload *upload)
{
	const ObjectStore *store = &upload->client->store;

	if (upload->escaped_id == NULL ||
		store->keys.expires_at_millis != upload->last_resort.store.keys.expires_at_millis)
		upload->last_resort.store = object_store_copy(store);
}

static void
begin_parts(Upload *upload)
{
	S3Call *call = s3_start(upload->client, &(S3Request){"POST", upload->origin, "uploads="});
	const char *id = xml_text(xml_read(s3_wait_for_success(call)->body),
							  "/InitiateMultipartUploadResult/UploadId");

	if (id == NULL)
		s3_fail_garbled(call);
	keep_keys_for_abort(upload);
	upload->escaped_id = url_escape(id);
	initStringInfo(&upload->sending);
	initStringInfo(&upload->part_list);
	s3_end(call);
}

static void
await_part(Upload *upload)
{
	const char *tag;

	if (upload->part == NULL)
		return;
	s3_wait_for_success(upload->part);
	tag = http_reply_header(upload->part->http, "ETag");
	if (tag == NULL || strpbrk(tag, "<&") != NULL)
		s3_fail_garbled(upload->part);
	appendStringInfo(&upload->part_list, "<Part><PartNumber>%d</PartNumber><ETag>%s</ETag></Part>",
					 upload->part_count, tag);
	s3_end(upload->part);
	upload->part = NULL;
}

static void
send_part(Upload *upload)
{
	MemoryContext caller = MemoryContextSwitchTo(upload->context);
	StringInfoData full = upload->filling;

	if (upload->escaped_id == NULL)
		begin_parts(upload);
	await_part(upload);
	if (++upload->part_count > MAX_PARTS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("file \"%s\" of Paimon table \"%s\" is too large for an object store",
					   upload->origin->path, upload->origin->table),
				errhint("Lower the table's option \"target-file-size\"."));
	upload->filling = upload->sending;
	upload->sending = full;
	resetStringInfo(&upload->filling);
	upload->part = s3_start(
		upload->client,
		&(S3Request){"PUT", upload->origin,
					 psprintf("partNumber=%d&uploadId=%s", upload->part_count, upload->escaped_id),
					 .body = bytes_of_buffer(&upload->sending)});
	keep_keys_for_abort(upload);
	MemoryContextSwitchTo(caller);
}

void
upload_append(Upload *upload, Bytes bytes)
{
	upload->size += (int64) bytes.size;
	while (bytes.size > 0)
	{
		/* With its final NUL, a full buffer is a power of two. */
		size_t step = Min(bytes.size, (size_t) (PART_SIZE - 1 - upload->filling.len));

		if (step == 0)
			send_part(upload);
		append_bytes(&upload->filling, bytes.data, step);
		bytes = bytes_of(bytes.data + step, bytes.size - step);
	}
	if (upload->part != NULL)
		http_advance();
}

static void
complete_parts(Upload *upload)
{
	S3Request request = {
		"POST", upload->origin, psprintf("uploadId=%s", upload->escaped_id),
		.body = bytes_of_string(psprintf("<CompleteMultipartUpload>%s</CompleteMultipartUpload>",
										 upload->part_list.data))};
	S3Call *call = s3_request_result(upload->client, &request, "/CompleteMultipartUploadResult");
	StoredFile file;

	/* An earlier attempt, whose reply was lost, may have done it. */
	if (s3_wait(call)->status == 404 && s3_describe(upload->client, upload->origin, &file) &&
		file.size == upload->size)
		return;
	s3_wait_for_success(call);
}

void
upload_finish(Upload *upload)
{
	MemoryContext caller = MemoryContextSwitchTo(upload->context);

	if (upload->escaped_id == NULL)
		s3_wait_for_success(
			s3_start(upload->client, &(S3Request){"PUT", upload->origin,
												  .body = bytes_of_buffer(&upload->filling)}));
	else
	{
		send_part(upload);
		await_part(upload);
		complete_parts(upload);
		upload->escaped_id = NULL;
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(upload->context);
}
