/* Writes one bucket's changelog: what each key's row was before, and what it is after. */
#ifndef PAIMON_ACTION_LIFT_CHANGELOG_H
#define PAIMON_ACTION_LIFT_CHANGELOG_H

#include "vector/value.h"
#include "write/file/bucket_target.h"

typedef struct Changelog Changelog;

/* It gives the files their prefix. It lives in the current context. */
extern Changelog *changelog_create(FileMaker *maker, BucketTarget target);

/*
 * The records have the record columns, and come in key order. Either may be NULL or a retraction,
 * if the key has no row.
 */
extern void changelog_add(Changelog *changelog, const Value *before, const Value *after);
extern EntryArray changelog_finish(Changelog *changelog);

#endif
