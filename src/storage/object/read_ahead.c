#include "storage/object/read_ahead.h"

#include "base/list.h"
#include "base/settings.h"

#define AHEAD_BYTES (INT64CONST(32) * 1024 * 1024)
#define MAX_OFFERS 128

/* What libcurl and a call's context take. */
#define CALL_OVERHEAD (INT64CONST(16) * 1024)

typedef struct Offer
{
	dlist_node link;
	ObjectCall *call; /* NULL once it is withdrawn */
	Prefetch what;
} Offer;

static int64 charged_bytes;
static dlist_head offers = DLIST_STATIC_INIT(offers);
static int offer_count;

int64
ahead_room(void)
{
	return settings.read_ahead ? Max(AHEAD_BYTES - charged_bytes, 0) : 0;
}

static void
refund(void *bytes)
{
	charged_bytes -= *(int64 *) bytes;
}

void
ahead_charge(ObjectCall *call, int64 bytes)
{
	MemoryContext caller = MemoryContextSwitchTo(call->context);
	int64 *charge = palloc(sizeof(int64));

	*charge = bytes + CALL_OVERHEAD;
	on_context_reset(refund, charge);
	charged_bytes += *charge;
	MemoryContextSwitchTo(caller);
}

static Offer *
find_offer(const ObjectStore *store, Prefetch what, const Origin *origin)
{
	dlist_iter iterator;

	dlist_foreach(iterator, &offers)
	{
		Offer *offer = dlist_container(Offer, link, iterator.cur);

		if (offer->what.kind == what.kind && offer->what.range.offset == what.range.offset &&
			offer->call->store == store && strcmp(offer->call->origin->path, origin->path) == 0)
			return offer;
	}
	return NULL;
}

bool
ahead_wants(const ObjectStore *store, Prefetch what, const Origin *origin, int64 size)
{
	return offer_count < MAX_OFFERS && Max(size, 0) < ahead_room() / 2 &&
		   find_offer(store, what, origin) == NULL;
}

static void
withdraw(void *argument)
{
	Offer *offer = argument;

	if (offer->call == NULL)
		return;
	dlist_delete(&offer->link);
	offer_count--;
	offer->call = NULL;
}

void
ahead_offer(ObjectCall *call, Prefetch what)
{
	MemoryContext caller = MemoryContextSwitchTo(call->context);
	Offer *offer = palloc0(sizeof(Offer));

	on_context_reset(withdraw, offer);
	*offer = (Offer){.call = call, .what = what};
	dlist_push_tail(&offers, &offer->link);
	offer_count++;
	MemoryContextSwitchTo(caller);
}

ObjectCall *
ahead_claim(const ObjectStore *store, Prefetch what, const Origin *origin)
{
	Offer *offer = find_offer(store, what, origin);
	ObjectCall *call = offer != NULL ? offer->call : NULL;

	if (call != NULL)
	{
		withdraw(offer);
		MemoryContextSetParent(call->context, CurrentMemoryContext);
	}
	return call;
}
