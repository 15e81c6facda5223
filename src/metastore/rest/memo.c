#include "metastore/rest/memo.h"

#include "base/clock.h"
#include "base/map.h"

/* Past this, everything is forgotten. */
#define MAX_BYTES ((size_t) 1024 * 1024)

typedef struct Memo
{
	Bytes text;
	int64 until_millis;
} Memo;

static MemoryContext memo_context;
static Map *memos;

const json_t *
memo_recall(Bytes key)
{
	const Memo *memo = memos != NULL ? map_get(memos, key) : NULL;

	return memo != NULL && clock_now_millis() < memo->until_millis
			   ? document_parse_or_null(memo->text)
			   : NULL;
}

void
memo_keep(Bytes key, const json_t *document, int64 until_millis)
{
	Bytes text = document_text(document, false);
	MemoryContext caller;
	Memo *memo;

	if (memo_context == NULL)
		memo_context =
			AllocSetContextCreate(TopMemoryContext, "Paimon catalog replies", ALLOCSET_SMALL_SIZES);
	if (MemoryContextMemAllocated(memo_context, true) > MAX_BYTES)
	{
		memos = NULL;
		MemoryContextReset(memo_context);
	}
	caller = MemoryContextSwitchTo(memo_context);
	if (memos == NULL)
		memos = map_create();
	memo = palloc(sizeof(Memo));
	*memo = (Memo){bytes_copy(text), until_millis};
	map_put(memos, bytes_copy(key), memo);
	MemoryContextSwitchTo(caller);
}
