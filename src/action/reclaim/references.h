/*
 * The collector's memory (see reachable.h): what each root refers to, and which files are
 * candidates for removal.
 *
 * Only the names of manifests are kept in memory. A table can have millions of data files, so what
 * is known of those goes through a sort that can spill.
 */
#ifndef PAIMON_ACTION_RECLAIM_REFERENCES_H
#define PAIMON_ACTION_RECLAIM_REFERENCES_H

#include "table/manifest/manifest.h"

/*
 * The order of removal. A file names only files of earlier tiers, so an expiry that is cut short
 * can still find the rest from the lists.
 */
typedef enum FileTier
{
	TIER_LEAF, /* data, index and statistics files, and any orphan */
	TIER_MANIFEST,
	TIER_LIST
} FileTier;

/* A file that is to be removed unless a root needs it. */
typedef struct Candidate
{
	FileTier tier;
	const char *path;
	int64 size;			   /* or NULL_INTEGER */
	int64 modified_millis; /* or NULL_INTEGER */
} Candidate;

typedef void (*CandidateVisitor)(const Candidate *file, void *argument);

/* The roots numbered from first up to, but not including, end. */
typedef struct Span
{
	int first;
	int end;
} Span;

typedef ArrayOf(Span) SpanArray;

/* A file of manifest/ or statistics/ that some root names. */
typedef struct NamedFile
{
	int number;
	bool was_read;
	SpanArray gc_roots;
} NamedFile;

/* What one entry of a manifest says of one file. */
typedef struct Mention
{
	const char *key; /* the file's name, or its path if that name is not unique */
	Bytes identity;	 /* see entry_identity(); empty if no DELETE can cancel it */
	EntryKind kind;
	int64 data_size; /* NULL_INTEGER if it is no data file */
} Mention;

/* What remains of rows that the current roots no longer have. */
typedef struct Leftovers
{
	int64 file_count; /* the data files that only other roots use */
	int64 bytes;
	IntegerArray gc_roots; /* the roots that keep such a file, or values in statistics */
} Leftovers;

typedef struct References References;

extern References *references_create(const Origin *origin);

/* Roots are numbered from 0. The current ones are the latest snapshot, and any later one. */
extern void references_begin_gc_root(References *references, bool is_current);

/* Each notes that the root begun last needs the file. */
extern NamedFile *references_name_file(References *references, const char *name);
extern void references_name_statistics(References *references, const char *name);

/* The mention counts for every root that names the manifest, also for later ones. */
extern void references_mention(const References *references, const NamedFile *manifest,
							   Mention mention);

/* The key is that of the mentions which would keep the file; NULL for its own name. */
extern void references_propose(const References *references, Candidate candidate, const char *key);

/* Visits each unneeded candidate once, tier by tier. This is the last call. */
extern Leftovers references_sweep(References *references, CandidateVisitor visit, void *argument);

#endif
