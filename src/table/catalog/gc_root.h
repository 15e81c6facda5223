/*
 * The files that give other files a reason to exist: the snapshots, tags and long-lived changelogs
 * of every branch. Each holds a snapshot's JSON.
 */
#ifndef PAIMON_TABLE_CATALOG_GC_ROOT_H
#define PAIMON_TABLE_CATALOG_GC_ROOT_H

#include "table/catalog/snapshot.h"

typedef enum GcRootKind
{
	GC_ROOT_SNAPSHOT,
	GC_ROOT_TAG,
	GC_ROOT_CHANGELOG
} GcRootKind;

typedef struct GcRoot
{
	GcRootKind kind;
	const char *branch; /* NULL for the branch that the table was opened on */
	const char *name;	/* a tag's, or else the id as text */
	int64 id;			/* NO_ID for a tag */
	const Origin *file;
	bool needs_data; /* false for a changelog that has files of its own */
} GcRoot;

typedef ArrayOf(GcRoot) GcRootArray;

typedef struct Branch
{
	const char *name;
	Table *table;
} Branch;

typedef ArrayOf(Branch) BranchArray;

/* Fails if a catalog knows of holders that have no file. */
extern void require_gc_roots_in_files(const Table *table);

/* With "main" first. Only the second has those whose names hold a slash, which we cannot open. */
extern StringArray branch_names(const Table *table);
extern BranchArray branches_find(const Table *table);

extern StringArray tag_names(const Table *table);

/* Within a branch: changelogs and snapshots by id, then tags. */
extern GcRootArray gc_roots_list(const Table *table);

/* Such as: tag "w51" of branch "dev". */
extern const char *gc_root_describe(const GcRoot *gc_root);

/* Lets the snapshot's changelog outlive it. Snapshots must be given oldest first. */
extern void changelog_preserve(const Table *table, int64 id, Bytes snapshot_text);

#endif
