/*
 * The file is a series of sheets, each of as many hashes as are sorted in memory at once. Within a
 * sheet they are grouped by their low bits, and only the groups' offsets stay in memory.
 */
#include "table/hash/hash_directory.h"

#include "base/spill.h"

#define SHEET_HASHES (1024 * 1024)
#define GROUP_HASHES 256 /* on average */
#define READ_COST 600

typedef struct PlacedHash
{
	uint32 hash;
	int32 bucket;
} PlacedHash;

typedef struct Sheet
{
	int64 place;
	int32 *starts; /* of each group, and the end */
} Sheet;

struct HashDirectory
{
	SpillFile *file;
	uint32 group_count; /* a power of two */
	ArrayOf(Sheet) sheets;

	/* Of the sheet that is being filled. */
	PlacedHash *unsorted;
	int count;
	int capacity;
};

HashDirectory *
hash_directory_create(int64 count)
{
	HashDirectory *directory = palloc(sizeof(HashDirectory));
	int capacity = (int) Min(Max(count, 1), SHEET_HASHES);

	*directory = (HashDirectory){
		spill_create_in(CurrentMemoryContext), pg_nextpower2_32(Max(capacity / GROUP_HASHES, 1)),
		.unsorted = palloc(capacity * sizeof(PlacedHash)), .capacity = capacity};
	return directory;
}

/* A counting sort. It fills each group from its end, which leaves the groups' starts. */
static void
write_sheet(HashDirectory *directory)
{
	uint32 mask = directory->group_count - 1;
	int32 *starts = palloc0((directory->group_count + 1) * sizeof(int32));
	PlacedHash *sorted = palloc(directory->count * sizeof(PlacedHash));

	for (int i = 0; i < directory->count; i++)
		starts[directory->unsorted[i].hash & mask]++;
	for (uint32 group = 1; group <= directory->group_count; group++)
		starts[group] += starts[group - 1];
	for (int i = 0; i < directory->count; i++)
		sorted[--starts[directory->unsorted[i].hash & mask]] = directory->unsorted[i];
	array_push(directory->sheets,
			   (Sheet){spill_append(directory->file,
									bytes_of(sorted, directory->count * sizeof(PlacedHash))),
					   starts});
	pfree(sorted);
	directory->count = 0;
}

void
hash_directory_add(void *argument, int bucket, const uint32 *hashes, int count)
{
	HashDirectory *directory = argument;

	for (int i = 0; i < count; i++)
	{
		directory->unsorted[directory->count++] = (PlacedHash){hashes[i], bucket};
		if (directory->count == directory->capacity)
			write_sheet(directory);
	}
}

void
hash_directory_finish(HashDirectory *directory)
{
	if (directory->count > 0)
		write_sheet(directory);
	pfree(directory->unsorted);
	directory->unsorted = NULL;
}

static void
match_in_sheet(const HashDirectory *directory, Sheet sheet, uint32 hash, BucketMap *map,
			   Scratch *scratch)
{
	const int32 *start = &sheet.starts[hash & (directory->group_count - 1)];
	int count = start[1] - start[0];
	PlacedHash *group;

	if (count == 0)
		return;
	group = scratch_reserve(scratch, count * sizeof(PlacedHash));
	spill_read(directory->file, sheet.place + start[0] * (int64) sizeof(PlacedHash), group,
			   count * sizeof(PlacedHash));
	for (int i = 0; i < count; i++)
		if (group[i].hash == hash)
			bucket_map_match(map, group[i].bucket, &hash, 1);
}

void
hash_directory_match(const HashDirectory *directory, BucketMap *map)
{
	int64 place = 0;
	Scratch scratch;

	scratch_init(&scratch);
	for (uint32 hash; bucket_map_next(map, &place, &hash);)
	{
		CHECK_FOR_INTERRUPTS();
		array_each(sheet, directory->sheets)
			match_in_sheet(directory, sheet, hash, map, &scratch);
	}
}

int64
hash_directory_cost(int64 count, const BucketMap *map)
{
	return bucket_map_count(map) * (count / SHEET_HASHES + 1) * READ_COST;
}
