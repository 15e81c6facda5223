/*
 * Looks for many keys at once in data files of a primary-key table.
 *
 * The keys are held in memory, in order, up to a limit; a caller with more goes round again. The
 * files are read one at a time, so that their number does not matter, and each is joined with the
 * keys by a merge. A file is opened only if its range of keys has one of them, and only its key
 * columns and sequence numbers are decoded.
 *
 * Every record counts: retractions, those of level 0, and those that a deletion vector marks.
 */
#ifndef PAIMON_WRITE_KEY_KEY_SEARCH_H
#define PAIMON_WRITE_KEY_KEY_SEARCH_H

#include "table/view.h"

#define KEY_NOT_FOUND PG_INT64_MIN

typedef struct KeySearch KeySearch;

/* It lives in the current context. */
extern KeySearch *key_search_create(const TableView *view, size_t memory_limit);

/*
 * Adds the keys of the selected rows, which must come after all earlier ones. The batch has the
 * table's fields. Returns false once there is no room for more.
 */
extern bool key_search_add(KeySearch *search, Batch *batch);
extern int key_search_count(const KeySearch *search);

/* A filter on the sort keys that passes every added key. There must be at least one. */
extern Filter *key_search_filter(const KeySearch *search);

extern void key_search_read(KeySearch *search, const ManifestEntry *entry);

/* The highest sequence number that the files have for the key at this place; or KEY_NOT_FOUND. */
extern int64 key_search_result(const KeySearch *search, int place);

/* Forgets the keys. */
extern void key_search_reset(KeySearch *search);

/*
 * One of "theirs" that has a key which one of "ours" has too; or NULL. Only "theirs" may have files
 * of the postponed bucket.
 */
extern const ManifestEntry *find_file_with_shared_key(const TableView *view, EntryArray ours,
													  EntryArray theirs);

#endif
