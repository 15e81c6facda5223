/*
 * The records of manifest lists, manifests and index manifests.
 *
 * A snapshot names two manifest lists: the base, for all that came before, and the delta, for its
 * own commit. A list has a ManifestMeta for each manifest. A manifest has a ManifestEntry for each
 * data file that it adds or deletes, and a file is live if it has an ADD and no DELETE. A snapshot
 * also names one index manifest, which has an IndexEntry for each live index file.
 *
 * The structs follow the rules of format/avro/record.h, so an optional number may be NULL_INTEGER.
 * They keep every field that Java writes, so that a record can be written back.
 */
#ifndef PAIMON_TABLE_MANIFEST_MANIFEST_H
#define PAIMON_TABLE_MANIFEST_MANIFEST_H

#include "base/map.h"
#include "format/avro/record.h"

#define MANIFEST_VERSION 2
#define INDEX_MANIFEST_VERSION 1

#define DELETION_VECTOR_INDEX "DELETION_VECTORS"
#define HASH_INDEX "HASH"

typedef enum EntryKind
{
	ENTRY_ADD,
	ENTRY_DELETE
} EntryKind;

typedef enum FileSource
{
	SOURCE_APPEND,
	SOURCE_COMPACT
} FileSource;

/* The first member of each record. */
typedef struct Provenance
{
	const Origin *origin;	   /* the file that the record was read from */
	const char *unknown_field; /* a field of that file that we dropped; or NULL */
} Provenance;

/* The bounds of several columns (Java's SimpleStats). */
typedef struct RowStats
{
	Bytes min; /* binary rows, as is max */
	Bytes max;
	IntegerArray null_counts;
} RowStats;

/* Java's ManifestFileMeta. Its bounds let a reader skip the manifest unread. */
typedef struct ManifestMeta
{
	Provenance provenance;
	int64 version;
	const char *name;
	int64 size;
	int64 added_count;
	int64 deleted_count;
	RowStats partition_stats;
	int64 schema_id;
	int64 min_bucket;
	int64 max_bucket;
	int64 min_level;
	int64 max_level;
	int64 min_row_id;
	int64 max_row_id;
	int64 total_buckets;
	StringArray extra_files;
} ManifestMeta;

/* Java's DataFileMeta. */
typedef struct DataFile
{
	const char *name;
	int64 size;
	int64 row_count;
	Bytes min_key;
	Bytes max_key;
	RowStats key_stats;
	RowStats value_stats;
	int64 min_sequence;
	int64 max_sequence;
	int64 schema_id;
	int64 level; /* in its bucket's LSM tree: new files are at 0 */
	StringArray extra_files;
	int64 creation_time; /* the writer's wall clock */
	int64 retraction_count;
	Bytes embedded_index;
	int64 source;
	StringArray value_stats_columns; /* those that value_stats has; null for all */
	const char *external_path;
	int64 first_row_id;
	StringArray write_columns; /* those that the file holds; null for all */
	IntegerArray write_column_sequences;
} DataFile;

typedef struct ManifestEntry
{
	Provenance provenance;
	int64 version;
	int64 kind;
	Bytes partition;
	int64 bucket;
	int64 total_buckets;
	DataFile file;
} ManifestEntry;

/* Where in an index file the deletion vector of one data file lies. */
typedef struct DeletionVectorRange
{
	const char *data_file;
	int64 offset;
	int64 length;
	int64 cardinality;
} DeletionVectorRange;

typedef struct GlobalIndex
{
	int64 first_row_id;
	int64 last_row_id;
	int64 field_id;
	IntegerArray extra_field_ids;
	Bytes index_meta;
	Bytes source_meta;
} GlobalIndex;

/* Java's IndexManifestEntry. The file holds deletion vectors, key hashes or a global index. */
typedef struct IndexEntry
{
	Provenance provenance;
	int64 version;
	int64 kind;
	Bytes partition;
	int64 bucket;
	const char *type;
	const char *name;
	int64 size;
	int64 row_count;
	ArrayOf(const DeletionVectorRange *) ranges;
	const char *external_path;
	const GlobalIndex *global_index;
} IndexEntry;

typedef ArrayOf(const ManifestMeta *) ManifestMetaArray;
typedef ArrayOf(const ManifestEntry *) EntryArray;
typedef ArrayOf(const IndexEntry *) IndexEntryArray;

extern const AvroRecord manifest_meta_record;
extern const AvroRecord manifest_entry_record;
extern const AvroRecord index_entry_record;

/* Statistics of no columns. */
extern RowStats empty_row_stats(void);

/* An ADD in which everything optional is null and everything else is empty or zero. */
extern ManifestEntry *entry_create(const Origin *origin);
extern ManifestEntry *entry_copy(const ManifestEntry *entry);

/*
 * What a DELETE must repeat to cancel an ADD (Java's FileEntry.Identifier). The level is part of
 * it, so a compaction can move a file without rewriting it. Replaces the buffer's contents.
 */
extern Bytes entry_identity(const ManifestEntry *entry, StringInfo out);

/* The entry's bucket as the key of a Map. It borrows from the entry. */
static inline Bytes
entry_bucket_key(const ManifestEntry *entry)
{
	return bytes_of(&entry->bucket, sizeof(entry->bucket));
}

static inline int64
end_row_id(const DataFile *file)
{
	return file->first_row_id + file->row_count;
}

extern Map *entries_by_identity(EntryArray entries);
extern Map *entries_by_name(EntryArray entries);

/* The entries whose identity none of the others has, in their order. */
extern EntryArray entries_without(EntryArray entries, EntryArray others);

/*
 * Under Data Evolution, columns of the types BLOB and VECTOR can have files of their own. Each lies
 * beside a normal file, which has the other columns of the same rows.
 */
extern bool file_is_blob(const DataFile *file);
extern bool file_is_normal(const DataFile *file);

/* Decodes what avro_encode() made of an entry. The result borrows from the bytes. */
extern ManifestEntry *entry_decode(Cursor *cursor);
extern IndexEntry *index_entry_decode(Cursor *cursor);

#endif
