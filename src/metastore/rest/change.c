#include "metastore/rest/change.h"

#include "base/clock.h"

#define MAX_SENDS 6
#define FIRST_PAUSE_MILLIS 50

typedef enum Verdict
{
	VERDICT_DONE,
	VERDICT_DECLINED, /* another writer came first */
	VERDICT_REFUSED,  /* sending it again would not help */
	VERDICT_NONE	  /* no clear answer */
} Verdict;

static Verdict
verdict_of(const RestChange *change, const RestReply *reply)
{
	const json_t *success = json_object_get(reply->document, "success");
	int status = reply->status;

	if (rest_succeeded(reply) && (!change->reply_tells_success || json_is_true(success)))
		return VERDICT_DONE;
	if (rest_succeeded(reply))
		return json_is_false(success) ? VERDICT_DECLINED : VERDICT_NONE;
	if (status == 409)
		return VERDICT_DECLINED;
	return status == 0 || status == 408 || status == 429 || (status >= 500 && status != 501)
			   ? VERDICT_NONE
			   : VERDICT_REFUSED;
}

static void fail_unknown(const RestChange *change, const char *detail) pg_attribute_noreturn();

static void
fail_unknown(const RestChange *change, const char *detail)
{
	ereport(
		ERROR, errcode(ERRCODE_TRANSACTION_RESOLUTION_UNKNOWN),
		errmsg(
			"could not learn whether REST catalog \"%s\" has accepted the change to Paimon table \"%s\"",
			change->client->uri, change->table),
		errdetail_internal("%s", detail),
		errhint("Look at the table before you repeat the transaction."));
}

/*
 * An error in reading back becomes 08007, except for a cancel or shutdown. Under its own code, a
 * client could conclude that the change was not made.
 */
static Finding
read_back(const RestChange *change, bool in_doubt)
{
	MemoryContext context = CurrentMemoryContext;
	volatile Finding finding = FOUND_NOTHING;

	PG_TRY();
	{
		finding = change->read_back(change->argument, in_doubt);
	}
	PG_CATCH();
	{
		const ErrorData *error;

		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		if (ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_OPERATOR_INTERVENTION)
			PG_RE_THROW();
		FlushErrorState();
		fail_unknown(change, psprintf("Reading it back failed: %s.", error->message));
	}
	PG_END_TRY();
	return finding;
}

bool
rest_change(const RestChange *change, bool *may_be_visible)
{
	HttpRequest request =
		rest_prepare_post(change->client, change->path, document_text(change->body, false));
	bool visible_before = *may_be_visible;
	bool in_doubt = false;

	for (int sends = 1;; sends++)
	{
		const RestReply *reply;
		Finding finding = FOUND_NOTHING;
		Verdict verdict;

		*may_be_visible = true;
		reply = rest_send(change->client, request);
		verdict = verdict_of(change, reply);
		if (verdict == VERDICT_DONE)
			return true;

		in_doubt |= (reply->was_in_doubt && reply->status != 501) ||
					(verdict == VERDICT_NONE && rest_succeeded(reply));

		/*
		 * Check a refusal too: a gateway may have sent the request twice, and the first succeeded.
		 */
		if (in_doubt || verdict == VERDICT_DECLINED || reply->status == 400)
			finding = read_back(change, in_doubt);
		if (finding == FOUND_OURS)
			return true;
		if (finding == FOUND_RIVAL || !in_doubt)
			*may_be_visible = visible_before;
		if (finding == FOUND_RIVAL || (!in_doubt && verdict == VERDICT_DECLINED))
			return false;

		if (verdict == VERDICT_REFUSED || sends == MAX_SENDS)
		{
			if (in_doubt)
				fail_unknown(change, rest_explain(reply));
			rest_fail(reply);
		}
		clock_sleep(FIRST_PAUSE_MILLIS << (sends - 1));
	}
}
