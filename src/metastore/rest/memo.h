/*
 * Replies that stay true for a while, and that this process keeps across transactions: a catalog's
 * configuration, and the temporary keys that it grants. Nothing about a table's content is kept.
 */
#ifndef PAIMON_METASTORE_REST_MEMO_H
#define PAIMON_METASTORE_REST_MEMO_H

#include "base/json.h"

/* A copy in the current context. NULL if there is none, or its time is up. */
extern const json_t *memo_recall(Bytes key);
extern void memo_keep(Bytes key, const json_t *document, int64 until_millis);

#endif
