/*
 * Requests that are started before their answer is asked for, and the memory that they may take.
 *
 * One budget covers all that this process fetches ahead, for any table. A call is charged when it
 * starts, and refunded when its context goes, so an error cannot leak a charge. The budget only
 * holds back hints: bytes that are needed now are fetched regardless.
 *
 * A hint has no handle to give to its caller, so its call is offered in a list, where the read that
 * it announced claims it by store, path and kind. A call that nobody claims leaves the list with
 * the context in which the hint was given, which bounds how stale an answer can be.
 */
#ifndef PAIMON_STORAGE_OBJECT_READ_AHEAD_H
#define PAIMON_STORAGE_OBJECT_READ_AHEAD_H

#include "storage/object/call.h"

/* How many more bytes this process may fetch ahead. 0 if reading ahead is off. */
extern int64 ahead_room(void);

/* Counts the bytes against that room until the call ends. */
extern void ahead_charge(ObjectCall *call, int64 bytes);

/* False if the same is on offer already, or if the list or the budget is too full for it. */
extern bool ahead_wants(const ObjectStore *store, Prefetch what, const Origin *origin, int64 size);
extern void ahead_offer(ObjectCall *call, Prefetch what);

/* Moves an offered call into the current context. Returns NULL if there is none. */
extern ObjectCall *ahead_claim(const ObjectStore *store, Prefetch what, const Origin *origin);

#endif
