#include "storage/http/http.h"

#include <curl/curl.h>
#include <signal.h>

#include "base/clock.h"
#include "base/list.h"
#include "base/network.h"

#if !CURL_AT_LEAST_VERSION(7, 88, 0)
#error "paimon_fdw needs libcurl 7.88 or later, whose signatures S3 accepts"
#endif

#define MAX_CONNECTIONS 24
#define CONNECT_SECONDS 5L
#define STALL_SECONDS 30L
#define HURRIED_SECONDS 3L
#define POLL_MILLIS 100
#define RECEIVE_STEP (128L * 1024)
#define MAX_ERROR_BODY ((size_t) 64 * 1024)

/*
 * A call is retried until its patience is used up. Most failures cost 1. One that took long, or
 * that suggests a wrong address, costs more, so that a user does not wait minutes for the error.
 */
#define FULL_PATIENCE 12
#define SHORT_PATIENCE 3 /* in a hurry, and until the reply is awaited */
#define COST_OF_REFUSAL 3
#define COST_OF_TIMEOUT 6
#define FIRST_PAUSE_MILLIS 25
#define MAX_PAUSE_MILLIS 2000

typedef enum CallState
{
	CALL_IDLE,
	CALL_RUNNING,
	CALL_PAUSED,
	CALL_DONE
} CallState;

struct HttpCall
{
	HttpRequest request;
	HttpReply reply;
	MemoryContext context;
	CURL *handle;
	struct curl_slist *headers;
	CallState state;
	bool is_awaited;

	uint8 *body;
	size_t capacity;
	const char *trouble; /* why the body was not taken */

	int sends;
	int patience;
	int pause_millis;
	int64 resume_at;
	dlist_node pause_link;
};

static CURLM *transfers;
static dlist_head paused_calls = DLIST_STATIC_INIT(paused_calls);

const char *
http_header_line(const char *name, const char *value)
{
	for (const char *next = value; *next != '\0'; next++)
		if ((uint8) *next < ' ' || *next == 0x7F)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("the value for the HTTP header \"%s\" has a control character", name));
	return psprintf("%s: %s", name, value);
}

static void
start_library(void)
{
	CURLcode code;

	if (transfers != NULL)
		return;
	code = curl_global_init(CURL_GLOBAL_DEFAULT);
	if (code != CURLE_OK)
		elog(ERROR, "could not start libcurl: %s", curl_easy_strerror(code));
	transfers = require_memory(curl_multi_init());
	curl_multi_setopt(transfers, CURLMOPT_MAX_TOTAL_CONNECTIONS, (long) MAX_CONNECTIONS);
	curl_multi_setopt(transfers, CURLMOPT_MAXCONNECTS, (long) MAX_CONNECTIONS);
	network_reserve_sockets(MAX_CONNECTIONS);
}

/* No error may be raised through libcurl's frames, so this and the next only report back. */
static size_t
take_body(char *data, size_t one, size_t size, void *argument)
{
	HttpCall *call = argument;
	size_t expected = call->request.expected_size;
	size_t limit = expected > 0 ? Max(expected, MAX_ERROR_BODY) : MaxAllocSize - 1;
	size_t needed = call->reply.body.size + size;

	if (needed > limit)
	{
		call->trouble = "the reply is too long";
		return CURL_WRITEFUNC_ERROR;
	}
	if (needed > call->capacity)
	{
		size_t capacity = Min(needed * 2, limit);
		uint8 *body = MemoryContextAllocExtended(call->context, capacity, MCXT_ALLOC_NO_OOM);

		if (body == NULL)
		{
			call->trouble = "out of memory";
			return CURL_WRITEFUNC_ERROR;
		}
		memcpy(body, call->body, call->reply.body.size);
		pfree(call->body);
		call->reply.body.data = call->body = body;
		call->capacity = capacity;
	}
	memcpy(call->body + call->reply.body.size, data, size);
	call->reply.body.size = needed;
	if (call->request.usage != NULL)
		call->request.usage->bytes_received += (int64) size;
	return size;
}

/* libcurl also sends a request again by itself, if a kept connection closes without a reply. */
static int
count_send(void *argument, char *remote_address, char *local_address, int remote_port,
		   int local_port)
{
	HttpCall *call = argument;

	call->sends++;
	if (call->request.usage != NULL)
		call->request.usage->requests++;
	return CURL_PREREQFUNC_OK;
}

#define set_option(call, option, value)                                                            \
	require_success(curl_easy_setopt((call)->handle, option, value))

static void
require_success(CURLcode code)
{
	if (code != CURLE_OK)
		elog(ERROR, "could not prepare an HTTP request: %s", curl_easy_strerror(code));
}

static void
describe_transfer(HttpCall *call)
{
	const HttpRequest *request = &call->request;

	set_option(call, CURLOPT_PRIVATE, call);
	set_option(call, CURLOPT_NOSIGNAL, 1L);
	set_option(call, CURLOPT_QUICK_EXIT, 1L); /* a cancel need not wait for a name lookup */
	set_option(call, CURLOPT_PROTOCOLS_STR, "http,https");
	set_option(call, CURLOPT_HTTP_VERSION, (long) CURL_HTTP_VERSION_1_1);
	set_option(call, CURLOPT_USERAGENT, "paimon_fdw/" PAIMON_FDW_VERSION);
	set_option(call, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
	set_option(call, CURLOPT_LOW_SPEED_LIMIT, 1L);
	set_option(call, CURLOPT_LOW_SPEED_TIME, STALL_SECONDS);
	set_option(call, CURLOPT_BUFFERSIZE, RECEIVE_STEP);
	set_option(call, CURLOPT_WRITEFUNCTION, take_body);
	set_option(call, CURLOPT_WRITEDATA, call);
	set_option(call, CURLOPT_PREREQFUNCTION, count_send);
	set_option(call, CURLOPT_PREREQDATA, call);
	if (request->persistence == HTTP_HURRY)
		set_option(call, CURLOPT_TIMEOUT, HURRIED_SECONDS);
	if (request->persistence == HTTP_ONCE)
		set_option(call, CURLOPT_FRESH_CONNECT, 1L);
	if (request->ca_file != NULL)
		set_option(call, CURLOPT_CAINFO, request->ca_file);
}

static void
describe_request(HttpCall *call)
{
	const HttpRequest *request = &call->request;

	set_option(call, CURLOPT_URL, request->url);

	/* Newer libcurl refuses to sign with this option. No object's path has "." or ".." anyway. */
	set_option(call, CURLOPT_PATH_AS_IS, request->signature_scope == NULL ? 1L : 0L);
	set_option(call, CURLOPT_CUSTOMREQUEST, request->method);
	if (strcmp(request->method, "PUT") == 0 || strcmp(request->method, "POST") == 0 ||
		request->body.size > 0)
	{
		set_option(call, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t) request->body.size);
		set_option(call, CURLOPT_POSTFIELDS,
				   request->body.size > 0 ? (const char *) request->body.data : "");
	}
	array_each(header, request->headers)
		call->headers = require_memory(curl_slist_append(call->headers, header));
	set_option(call, CURLOPT_HTTPHEADER, call->headers);
	if (request->signature_scope != NULL)
	{
		set_option(call, CURLOPT_AWS_SIGV4, request->signature_scope);
		set_option(call, CURLOPT_USERNAME, request->signature_key_id);
		set_option(call, CURLOPT_PASSWORD, request->signature_secret);
	}
}

static void
run(HttpCall *call)
{
	CURLMcode code = curl_multi_add_handle(transfers, call->handle);

	call->reply.body.size = 0;
	call->reply.status = 0;
	call->reply.failure = code != CURLM_OK ? curl_multi_strerror(code) : NULL;
	call->state = code != CURLM_OK ? CALL_DONE : CALL_RUNNING;
}

static void
abandon(void *argument)
{
	HttpCall *call = argument;

	if (call->state == CALL_RUNNING)
		curl_multi_remove_handle(transfers, call->handle);
	if (call->state == CALL_PAUSED)
		dlist_delete(&call->pause_link);
	curl_easy_cleanup(call->handle);
	curl_slist_free_all(call->headers);
}

HttpCall *
http_start(const HttpRequest *request)
{
	HttpCall *call = palloc0(sizeof(HttpCall));

	start_library();
	call->request = *request;
	call->context = CurrentMemoryContext;
	call->capacity = request->expected_size;
	call->reply.body.data = call->body = palloc(call->capacity);
	call->patience = request->persistence == HTTP_ONCE ? 0 : SHORT_PATIENCE;
	call->pause_millis = FIRST_PAUSE_MILLIS;
	on_context_reset(abandon, call);
	call->handle = require_memory(curl_easy_init());
	describe_transfer(call);
	describe_request(call);
	run(call);
	return call;
}

void
http_repeat(HttpCall *call, const HttpRequest *request)
{
	Assert(call->state == CALL_DONE);
	curl_slist_free_all(call->headers);
	call->headers = NULL;
	call->request = *request;
	call->is_awaited = false;
	call->sends = 0;
	describe_request(call);
	run(call);
}

/* 0 if trying again cannot help. */
static int
cost_of_failure(const HttpCall *call, CURLcode code)
{
	const char *fault = call->request.passing_fault;
	int status = call->reply.status;

	if (status == 400 && fault != NULL)
		return memmem(call->body, call->reply.body.size, fault, strlen(fault)) != NULL;
	switch (code)
	{
		case CURLE_OK:
			return status == 408 || status == 429 || (status >= 500 && status != 501);
		case CURLE_GOT_NOTHING:
		case CURLE_PARTIAL_FILE:
		case CURLE_RECV_ERROR:
		case CURLE_SEND_ERROR:
		case CURLE_SEND_FAIL_REWIND:
			return 1;
		case CURLE_COULDNT_CONNECT:
		case CURLE_SSL_CONNECT_ERROR:
			return COST_OF_REFUSAL;
		case CURLE_COULDNT_RESOLVE_HOST:
		case CURLE_OPERATION_TIMEDOUT:
			return COST_OF_TIMEOUT;
		default:
			return 0;
	}
}

static void
end_attempt(HttpCall *call, CURLcode code)
{
	HttpReply *reply = &call->reply;
	long status = 0;
	int cost;

	curl_multi_remove_handle(transfers, call->handle);
	if (code == CURLE_OK)
		curl_easy_getinfo(call->handle, CURLINFO_RESPONSE_CODE, &status);
	else
		reply->failure = call->trouble != NULL ? call->trouble : curl_easy_strerror(code);
	reply->status = (int) status;
	reply->was_in_doubt |= call->sends > 1 || (call->sends == 1 && (status == 0 || status >= 500));

	cost = cost_of_failure(call, code);
	call->patience -= cost;
	call->state = cost > 0 && call->patience > 0 ? CALL_PAUSED : CALL_DONE;
	if (call->state == CALL_DONE)
		return;

	/* The jitter keeps the processes that one overload has hit from all retrying together. */
	call->resume_at = clock_steady_millis() + network_jitter(call->pause_millis);
	call->pause_millis = Min(call->pause_millis * 2, MAX_PAUSE_MILLIS);
	dlist_push_tail(&paused_calls, &call->pause_link);
}

/* Returns the milliseconds until another paused call is due, or POLL_MILLIS if that is less. */
static int
resume_due_calls(void)
{
	int64 now = clock_steady_millis();
	int64 wait = POLL_MILLIS;
	dlist_mutable_iter iterator;

	dlist_foreach_modify(iterator, &paused_calls)
	{
		HttpCall *call = dlist_container(HttpCall, pause_link, iterator.cur);

		wait = Min(wait, Max(call->resume_at - now, 0));
		if (call->resume_at > now)
			continue;
		dlist_delete(&call->pause_link);
		run(call);
	}
	return (int) wait;
}

static int
advance(void)
{
	sigset_t all, before;
	const CURLMsg *message;
	CURLMcode code;
	int count;

	/* A thread that libcurl starts to look up a name must never run PostgreSQL's handlers. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	code = curl_multi_perform(transfers, &count);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (code != CURLM_OK)
		elog(ERROR, "libcurl failed: %s", curl_multi_strerror(code));

	while ((message = curl_multi_info_read(transfers, &count)) != NULL)
	{
		char *call;

		curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &call);
		end_attempt((HttpCall *) call, message->data.result);
	}
	return resume_due_calls();
}

void
http_advance(void)
{
	if (transfers != NULL)
		advance();
}

/*
 * A call that was started ahead gets its full patience only now. Its earlier failures may be long
 * ago, or be timeouts caused by this process not reading the socket while it did other work.
 */
static void
begin_waiting(HttpCall *call)
{
	call->is_awaited = true;
	if (call->request.persistence != HTTP_RETRY)
		return;
	if (call->state == CALL_DONE && call->patience <= 0)
		run(call);
	call->patience = FULL_PATIENCE;
}

const HttpReply *
http_wait(HttpCall *call)
{
	if (!call->is_awaited)
		begin_waiting(call);
	while (call->state != CALL_DONE)
	{
		int millis = advance();

		if (call->state == CALL_DONE)
			break;
		CHECK_FOR_INTERRUPTS();
		network_wait_begin();
		curl_multi_poll(transfers, NULL, 0, millis, NULL);
		network_wait_end();
	}
	return &call->reply;
}

const char *
http_reply_header(const HttpCall *call, const char *name)
{
	struct curl_header *header;

	return curl_easy_header(call->handle, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK
			   ? pstrdup(header->value)
			   : NULL;
}

int64
http_date_millis(const char *date)
{
	time_t seconds = curl_getdate(date, NULL);

	return seconds < 0 ? -1 : seconds * MILLIS_PER_SECOND;
}
