/*
 * Asks a REST catalog for a change, and learns what came of it even if replies are lost.
 *
 * A POST that gets no clear answer is in doubt: the catalog may have carried it out, or may still
 * do so. We then read the table back, and send the request again if it shows nothing. The doubt
 * ends only when we see our change, or a rival's that rules ours out. A refusal of a later try
 * proves nothing about an earlier one. If the doubt remains, the error is 08007 and the files are
 * kept.
 */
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
