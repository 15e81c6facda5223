/* Replies that this process may use again for a while. Each token has its own. */
#ifndef PAIMON_TABLE_REST_MEMO_H
#define PAIMON_TABLE_REST_MEMO_H

#include "table/rest/client.h"

/* A copy in the current context. NULL if there is none, or its time is up. */
extern const json_t *memo_recall(const RestClient *client, const char *subject);
extern void memo_keep(const RestClient *client, const char *subject, const json_t *document,
					  int64 until_millis);

#endif
