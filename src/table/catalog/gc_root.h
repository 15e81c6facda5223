/*
 * The roots of a table's garbage collection: the snapshots, tags and long-lived changelogs of every
 * branch. Each is a file that holds a snapshot's JSON. A manifest or data file may be removed only
 * when no root reaches it. Branches share those files, so every branch counts.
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
	bool needs_data; /* does it keep data files? Not if it is a changelog with files of its own */
} GcRoot;

typedef ArrayOf(GcRoot) GcRootArray;

typedef struct Branch
{
	const char *name;
	Table *table;
} Branch;

typedef ArrayOf(Branch) BranchArray;

/* Fails if the catalog knows of a root or consumer that has no file, and that we would so miss. */
extern void require_gc_roots_in_files(const Table *table);

/* "main", and then the folders in branch/. */
extern StringArray branch_names(const Table *table);

/* Those, and also the branches whose names hold a slash, which no foreign table can name. */
extern BranchArray branches_find(const Table *table);

extern StringArray tag_names(const Table *table);

/* Within a branch: changelogs and snapshots by id, then tags. */
extern GcRootArray gc_roots_list(const Table *table);

/* Such as: tag "w51" of branch "dev". */
extern const char *gc_root_describe(const GcRoot *root);

/*
 * Copies a snapshot that is about to expire to changelog/, so that its changelog outlives it (Java:
 * ChangelogManager). Snapshots must be given oldest first, since this also moves the LATEST hint.
 */
extern void changelog_preserve(const Table *table, int64 id, Bytes snapshot_text);

#endif
