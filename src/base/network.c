#include "base/network.h"

#include "common/cryptohash.h"
#include "common/pg_prng.h"
#include "common/sha2.h"
#include "pgstat.h"
#include "storage/fd.h"
#include "utils/builtins.h"
#include "utils/resowner.h"

static uint32 wait_event = PG_WAIT_EXTENSION;

void
network_reserve_sockets(int count)
{
	while (count-- > 0)
		ReserveExternalFD();
	wait_event = WaitEventExtensionNew("PaimonNetwork");
}

void
network_wait_begin(void)
{
	pgstat_report_wait_start(wait_event);
}

void
network_wait_end(void)
{
	pgstat_report_wait_end();
}

int
network_jitter(int millis)
{
	return (int) pg_prng_uint64_range(&pg_global_prng_state, millis / 2, millis);
}

/*
 * pg_cryptohash needs a resource owner. We also sign requests during an abort, when the current one
 * may take nothing more, so this brings its own.
 */
char *
sha256_text(Bytes bytes)
{
	ResourceOwner owner = CurrentResourceOwner;
	uint8 digest[PG_SHA256_DIGEST_LENGTH];
	char *text = palloc0(2 * sizeof(digest) + 1);
	pg_cryptohash_ctx *state;
	ResourceOwner own;
	bool worked;

	CurrentResourceOwner = ResourceOwnerCreate(NULL, "Paimon digest");
	state = pg_cryptohash_create(PG_SHA256);
	worked = pg_cryptohash_init(state) == 0 &&
			 pg_cryptohash_update(state, bytes.data, bytes.size) == 0 &&
			 pg_cryptohash_final(state, digest, sizeof(digest)) == 0;
	pg_cryptohash_free(state);
	own = CurrentResourceOwner;
	CurrentResourceOwner = owner;
	ResourceOwnerDelete(own);
	if (!worked)
		elog(ERROR, "could not compute a SHA-256 hash");
	hex_encode((const char *) digest, sizeof(digest), text);
	return text;
}
