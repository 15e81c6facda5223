#include "table/hash/hash_index.h"

#include "base/settings.h"
#include "table/hash/hash_directory.h"

/* Costs are in units of streaming one hash. */
#define FILE_COST 10000
#define RUN_COST 16
#define DIRECTORY_COST 50000
#define PASSES_PER_DIRECTORY 2

/* A directory of the files, or of the first runs. */
typedef struct Copy
{
	MemoryContext context; /* NULL if there is none */
	const HashDirectory *directory;
	int64 hash_count;
	int64 streaming_cost; /* of what it holds */
	int64 spent;		  /* on streaming what it lacks, where it would have been cheaper */

	StringArray file_names; /* by bucket; NULL where there is none */
	int run_count;
	int64 last_place;
	IntegerArray counts; /* of those runs, by bucket */
} Copy;

struct HashCache
{
	MemoryContext context;
	Copy of_files;
	Copy of_runs;
};

HashCache *
hash_cache_create(void)
{
	HashCache *cache = palloc(sizeof(HashCache));

	*cache = (HashCache){CurrentMemoryContext};
	return cache;
}

void
count_in_bucket(IntegerArray *counts, uint16 bucket, int64 more)
{
	while (counts->items == NULL || counts->count <= bucket)
		array_push(*counts, 0);
	counts->items[bucket] += more;
}

void
hash_runs_visit(HashLog *log, HashRunArray runs, HashVisitor visit, void *argument)
{
	array_each(run, runs)
	{
		CHECK_FOR_INTERRUPTS();
		visit(argument, run.bucket, hash_log_read(log, run), run.count);
	}
}

static void
visit_files(const HashIndex *index, HashVisitor visit, void *argument)
{
	array_each(file, index->files)
		if (file != NULL)
			hash_file_visit(index->table, index->schema, file, visit, argument);
}

static void
forget_copy(Copy *copy)
{
	if (copy->context != NULL)
		MemoryContextDelete(copy->context);
	*copy = (Copy){0};
}

static bool
has_files_of(const Copy *copy, const HashIndex *index)
{
	if (copy->file_names.count != index->files.count)
		return false;
	for (int i = 0; i < index->files.count; i++)
		if (!strings_are_same(copy->file_names.items[i],
							  index->files.items[i] != NULL ? index->files.items[i]->name : NULL))
			return false;
	return true;
}

/* Returns the runs that the cache has no copy of. */
static HashRunArray
forget_outdated_copies(const HashIndex *index)
{
	Copy *of_files = &index->cache->of_files;
	Copy *of_runs = &index->cache->of_runs;
	HashRunArray runs = index->runs;

	if (of_files->context != NULL && !has_files_of(of_files, index))
		forget_copy(of_files);
	if (of_runs->context != NULL &&
		(of_runs->run_count > runs.count ||
		 runs.items[of_runs->run_count - 1].place != of_runs->last_place))
		forget_copy(of_runs);
	return of_runs->run_count == 0
			   ? runs
			   : (HashRunArray){runs.items + of_runs->run_count, runs.count - of_runs->run_count};
}

/* It belongs to the statement until it is whole, so that an error leaves the old one. */
static void
renew_copy(const HashIndex *index, Copy *copy, int64 hash_count, int64 streaming_cost)
{
	Copy fresh = {context_create("Paimon hash directory"), NULL, hash_count, streaming_cost};
	MemoryContext caller = MemoryContextSwitchTo(fresh.context);
	HashDirectory *directory = hash_directory_create(hash_count);

	if (copy == &index->cache->of_files)
	{
		visit_files(index, hash_directory_add, directory);
		array_each(file, index->files)
			array_push(fresh.file_names, file != NULL ? pstrdup(file->name) : NULL);
	}
	else
	{
		hash_runs_visit(index->log, index->runs, hash_directory_add, directory);
		array_each(run, index->runs)
			count_in_bucket(&fresh.counts, run.bucket, run.count);
		fresh.run_count = index->runs.count;
		fresh.last_place = array_last(index->runs).place;
	}
	hash_directory_finish(directory);
	fresh.directory = directory;
	MemoryContextSwitchTo(caller);
	MemoryContextSetParent(fresh.context, index->cache->context);
	forget_copy(copy);
	*copy = fresh;
}

/*
 * Searches the copy unless streaming is cheaper, and says whether it has. Given what the copy
 * lacks, it renews it first when that is due.
 */
static bool
match_in_copy(const HashIndex *index, Copy *copy, int64 more_hashes, int64 more_cost,
			  BucketMap *map)
{
	int64 hash_count = copy->hash_count + more_hashes;
	int64 streaming_cost = copy->streaming_cost + more_cost;

	if (!settings.hash_directory || hash_directory_cost(hash_count, map) >= streaming_cost)
		return false;
	if (more_cost > 0 && copy->spent >= PASSES_PER_DIRECTORY * streaming_cost + DIRECTORY_COST)
		renew_copy(index, copy, hash_count, streaming_cost);
	else
		copy->spent += more_cost;
	if (copy->directory == NULL)
		return false;
	hash_directory_match(copy->directory, map);
	return true;
}

static void
match_files(const HashIndex *index, BucketMap *map)
{
	Copy *copy = &index->cache->of_files;
	int64 hash_count = 0;
	int64 cost = 0;

	array_each(file, index->files)
		if (file != NULL && copy->directory == NULL)
		{
			hash_count += file->row_count;
			cost += file->row_count + FILE_COST;
		}
	if (!match_in_copy(index, copy, hash_count, cost, map))
		visit_files(index, bucket_map_match, map);
}

void
hash_index_match(const HashIndex *index, BucketMap *map)
{
	HashRunArray rest = forget_outdated_copies(index);
	int64 hash_count = 0;

	match_files(index, map);
	array_each(run, rest)
		hash_count += run.count;
	rest = match_in_copy(index, &index->cache->of_runs, hash_count,
						 hash_count + (int64) rest.count * RUN_COST, map)
			   ? forget_outdated_copies(index)
			   : index->runs;
	hash_runs_visit(index->log, rest, bucket_map_match, map);
}

IntegerArray
hash_index_counts(const HashIndex *index)
{
	HashRunArray rest = forget_outdated_copies(index);
	IntegerArray counts = {0};

	array_push_all(counts, index->cache->of_runs.counts);
	array_each(run, rest)
		count_in_bucket(&counts, run.bucket, run.count);
	array_each(file, index->files)
		if (file != NULL)
			count_in_bucket(&counts, file->bucket, file->row_count);
	return counts;
}
