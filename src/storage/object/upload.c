#include "storage/object/upload.h"

#include "storage/object/call.h"
#include "storage/object/objects.h"

typedef struct Upload
{
	MemoryContext context; /* holds this struct, the buffers and the calls */
	ObjectStore *store;
	const Origin *origin;
	StringInfoData filling;
	StringInfoData sending;
	ObjectCall *part;	   /* in flight, or NULL */
	StringArray part_tags; /* of the parts that have arrived */

	const char *id;			  /* NULL while there is nothing to abort */
	ObjectStore *abort_store; /* a copy, since the Storage may be freed before this context */
} Upload;

/* It outlasts its upload, because output_size() may be asked of a finished file. */
typedef struct ObjectOutput
{
	OutputFile file;
	Upload *upload;
} ObjectOutput;

static void
abort_upload(void *argument)
{
	Upload *upload = argument;
	MemoryContext context, caller;
	ObjectCall *call;

	if (upload->id == NULL)
		return;
	context = AllocSetContextCreate(TopMemoryContext, "Paimon upload abort", ALLOCSET_SMALL_SIZES);
	caller = MemoryContextSwitchTo(context);
	HOLD_INTERRUPTS();
	call = object_call_start(
		upload->abort_store,
		&(ObjectRequest){UPLOAD_ABORT, upload->origin, HTTP_HURRY, .upload_id = upload->id});
	if (!http_succeeded(object_call_wait(call)) && object_call_wait(call)->status != 404)
		ereport(WARNING, errmsg("could not abort the upload of \"%s\": %s", upload->origin->path,
								object_call_cause(call)));
	RESUME_INTERRUPTS();
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

static Upload *
upload_begin(ObjectStore *store, const Origin *origin)
{
	MemoryContext context = context_create("Paimon upload");
	MemoryContext caller = MemoryContextSwitchTo(context);
	Upload *upload = palloc0(sizeof(Upload));

	upload->context = context;
	upload->store = store;
	upload->origin = origin_create(pstrdup(origin->table), pstrdup(origin->path));
	initStringInfo(&upload->filling);
	on_context_reset(abort_upload, upload);
	MemoryContextSwitchTo(caller);
	return upload;
}

OutputFile *
upload_create(Store *store, const Origin *origin, CreatedFiles *created)
{
	ObjectOutput *output = palloc(sizeof(ObjectOutput));

	origin_trace(origin, "writing");
	created_files_add(created, origin->path);
	*output = (ObjectOutput){{.origin = origin}, upload_begin(as_object_store(store), origin)};
	return &output->file;
}

/* The keys may have been renewed since the last part. */
static void
keep_keys_for_abort(Upload *upload)
{
	if (upload->abort_store == NULL ||
		upload->abort_store->expires_at_millis != upload->store->expires_at_millis)
		upload->abort_store = object_store_copy(upload->store);
}

static void
begin_parts(Upload *upload)
{
	ObjectCall *call =
		object_call_start(upload->store, &(ObjectRequest){UPLOAD_BEGIN, upload->origin});
	const char *id = upload->store->dialect->read_upload_id(object_call_wait_for_success(call));

	if (id == NULL)
		object_call_fail_garbled(call);
	keep_keys_for_abort(upload);
	upload->id = id;
	initStringInfo(&upload->sending);
	object_call_end(call);
}

static void
await_part(Upload *upload)
{
	const char *tag;

	if (upload->part == NULL)
		return;
	object_call_wait_for_success(upload->part);
	tag = upload->store->dialect->read_part_tag(upload->part->http);
	if (tag == NULL)
		object_call_fail_garbled(upload->part);
	array_push(upload->part_tags, tag);
	object_call_end(upload->part);
	upload->part = NULL;
}

static void
send_part(Upload *upload)
{
	MemoryContext caller = MemoryContextSwitchTo(upload->context);
	StringInfoData full = upload->filling;

	if (upload->id == NULL)
		begin_parts(upload);
	await_part(upload);
	if (upload->part_tags.count == upload->store->dialect->max_parts)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("file \"%s\" of Paimon table \"%s\" is too large for an object store",
					   upload->origin->path, upload->origin->table),
				errhint("Lower the table's option \"target-file-size\"."));
	upload->filling = upload->sending;
	upload->sending = full;
	resetStringInfo(&upload->filling);
	upload->part = object_call_start(
		upload->store,
		&(ObjectRequest){UPLOAD_PART, upload->origin, .body = bytes_of_buffer(&upload->sending),
						 .upload_id = upload->id, .part_number = upload->part_tags.count + 1});
	keep_keys_for_abort(upload);
	MemoryContextSwitchTo(caller);
}

void
upload_append(OutputFile *file, Bytes bytes)
{
	Upload *upload = ((ObjectOutput *) file)->upload;
	int part_size = upload->store->dialect->part_size;

	while (bytes.size > 0)
	{
		/* With its final NUL, a full buffer is a power of two. */
		size_t step = Min(bytes.size, (size_t) (part_size - 1 - upload->filling.len));

		if (step == 0)
			send_part(upload);
		append_bytes(&upload->filling, bytes.data, step);
		bytes = bytes_of(bytes.data + step, bytes.size - step);
	}
	if (upload->part != NULL)
		http_advance();
}

static void
complete_parts(Upload *upload, int64 size)
{
	ObjectCall *call = object_call_until_done(
		upload->store, &(ObjectRequest){UPLOAD_COMPLETE, upload->origin, .upload_id = upload->id,
										.part_tags = upload->part_tags});
	StoredFile file;

	/* A 404 can mean that an earlier attempt, whose reply was lost, has completed the upload. */
	if (object_call_wait(call)->status == 404 &&
		object_describe(&upload->store->base, upload->origin, &file) && file.size == size)
		return;
	object_call_wait_for_success(call);
}

void
upload_finish(OutputFile *file)
{
	Upload *upload = ((ObjectOutput *) file)->upload;
	MemoryContext caller = MemoryContextSwitchTo(upload->context);

	if (upload->id == NULL)
		object_call_wait_for_success(object_call_start(
			upload->store, &(ObjectRequest){OBJECT_PUT, upload->origin,
											.body = bytes_of_buffer(&upload->filling)}));
	else
	{
		send_part(upload);
		await_part(upload);
		complete_parts(upload, file->size);
		upload->id = NULL;
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(upload->context);
}
