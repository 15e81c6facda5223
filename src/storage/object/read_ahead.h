/* Requests that are started before their answer is asked for, and the memory that they may take. */
#ifndef PAIMON_STORAGE_OBJECT_READ_AHEAD_H
#define PAIMON_STORAGE_OBJECT_READ_AHEAD_H

#include "storage/s3/request.h"

typedef enum PrefetchKind
{
	PREFETCH_OBJECT,
	PREFETCH_LISTING,
	PREFETCH_TAIL,
	PREFETCH_PART
} PrefetchKind;

/* What is asked of a path. */
typedef struct Prefetch
{
	PrefetchKind kind;
	int64 offset; /* of a part */
} Prefetch;

/* How many more bytes this process may fetch ahead. 0 if reading ahead is off. */
extern int64 ahead_room(void);

/* Counts the bytes against that room until the call ends. */
extern void ahead_charge(S3Call *call, int64 bytes);

/* Would a prefetch of this size be useful? */
extern bool ahead_wants(const S3Client *client, Prefetch what, const Origin *origin, int64 size);
extern void ahead_offer(S3Call *call, Prefetch what);

/* Moves an offered call into the current context. Returns NULL if there is none. */
extern S3Call *ahead_claim(const S3Client *client, Prefetch what, const Origin *origin);

#endif
