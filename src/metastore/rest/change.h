/* Asks a REST catalog for a change, and learns what came of it even if replies are lost. */
#ifndef PAIMON_METASTORE_REST_CHANGE_H
#define PAIMON_METASTORE_REST_CHANGE_H

#include "metastore/rest/client.h"

typedef enum Finding
{
	FOUND_NOTHING, /* so far: a request may still be on its way */
	FOUND_OURS,
	FOUND_RIVAL /* ours was not carried out, and can no longer be */
} Finding;

/* The catalog must carry it out at most once, however often it arrives. */
typedef struct RestChange
{
	const RestClient *client;
	const char *table; /* for messages */
	const char *path;
	const json_t *body;
	bool reply_tells_success; /* in a member, and not by its status alone */

	/* Called when the catalog has turned it down, or when some request's outcome is in doubt. */
	Finding (*read_back)(const void *argument, bool in_doubt);
	const void *argument;
} RestChange;

/*
 * Returns false if the catalog declined, because another writer came first. *may_be_visible is true
 * unless the change is known not to have been made, even if an error follows.
 */
extern bool rest_change(const RestChange *change, bool *may_be_visible);

#endif
