/* Replies that this process may use again for a while. Each token has its own. */
#ifndef PAIMON_METASTORE_REST_MEMO_H
#define PAIMON_METASTORE_REST_MEMO_H

#include "metastore/rest/client.h"

/* A copy in the current context. NULL if there is none, or its time is up. */
extern const json_t *memo_recall(const RestClient *client, const char *subject);
extern void memo_keep(const RestClient *client, const char *subject, const json_t *document,
					  int64 until_millis);

#endif
