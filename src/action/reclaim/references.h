/*
 * Sets what the holders say of files against the files that are proposed for removal.
 *
 * Memory holds the names of manifests. What is known of data files goes through a sort that can
 * spill.
 */
#ifndef PAIMON_ACTION_RECLAIM_REFERENCES_H
#define PAIMON_ACTION_RECLAIM_REFERENCES_H

#include "table/manifest/manifest.h"

/* A file names only files of earlier tiers. */
typedef enum FileTier
{
	TIER_LEAF,
	TIER_MANIFEST,
	TIER_LIST
} FileTier;

typedef struct Candidate
{
	FileTier tier;
	const char *path;
	int64 size;			   /* or NULL_INTEGER */
	int64 modified_millis; /* or NULL_INTEGER */
} Candidate;

typedef void (*CandidateVisitor)(const Candidate *file, void *argument);

/* The holders from first up to, and without, end. */
typedef struct Span
{
	int first;
	int end;
} Span;

typedef ArrayOf(Span) SpanArray;

/* A file of manifest/ or statistics/ that some holder names. */
typedef struct NamedFile
{
	int number;
	bool was_read;
	SpanArray gc_roots;
} NamedFile;

/* What one entry of a manifest says of one file. */
typedef struct Mention
{
	const char *key;
	Bytes identity;
	EntryKind kind;
	int64 data_size; /* NULL_INTEGER if it is no data file */
} Mention;

/* What is left of rows that no current holder has. */
typedef struct Leftovers
{
	int64 file_count; /* the data files that only other holders use */
	int64 bytes;
	IntegerArray gc_roots; /* those that keep such a file, or statistics, which hold values too */
} Leftovers;

typedef struct References References;

extern References *references_create(const Origin *origin);

/* Holders are numbered from 0. The current ones are the latest snapshot, and any later one. */
extern void references_begin_gc_root(References *references, bool is_current);

/* Each notes that the holder begun last needs the file. */
extern NamedFile *references_name_file(References *references, const char *name);
extern void references_name_statistics(References *references, const char *name);

/* It counts for every holder that names the manifest, before or after. */
extern void references_mention(const References *references, const NamedFile *manifest,
							   Mention mention);

/* The key is that of the mentions which keep the file; NULL for its own name. */
extern void references_propose(const References *references, Candidate candidate, const char *key);

/* Ends the ledger. It visits each unneeded file once, tier by tier. */
extern Leftovers references_sweep(References *references, CandidateVisitor visit, void *argument);

#endif
