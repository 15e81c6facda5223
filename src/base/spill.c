#include "base/spill.h"

#include "commands/tablespace.h"
#include "pgstat.h"
#include "storage/fd.h"

/* Callers move large chunks, so BufFile's buffering would only cut them into small writes. */
struct SpillFile
{
	File file;
	int64 size;
};

SpillFile *
spill_create(void)
{
	SpillFile *spill = palloc0(sizeof(SpillFile));

	PrepareTempTablespaces();
	spill->file = OpenTemporaryFile(false);
	return spill;
}

static void
close_if_open(void *spill)
{
	if (((SpillFile *) spill)->file > 0)
		spill_close(spill);
}

SpillFile *
spill_create_in(MemoryContext context)
{
	MemoryContext caller = MemoryContextSwitchTo(context);
	SpillFile *spill = palloc0(sizeof(SpillFile));

	on_context_reset(close_if_open, spill);
	MemoryContextSwitchTo(caller);
	spill->file = OpenTemporaryFile(true);
	return spill;
}

void
spill_write(SpillFile *spill, int64 place, Bytes bytes)
{
	if (FileWrite(spill->file, (char *) bytes.data, (int) bytes.size, place,
				  WAIT_EVENT_BUFFILE_WRITE) != (int) bytes.size)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not write to temporary file \"%s\": %m", FilePathName(spill->file)));
}

int64
spill_append(SpillFile *spill, Bytes bytes)
{
	int64 place = spill->size;

	spill_write(spill, place, bytes);
	spill->size += (int64) bytes.size;
	return place;
}

void
spill_read(SpillFile *spill, int64 place, void *out, size_t size)
{
	if (FileRead(spill->file, out, (int) size, place, WAIT_EVENT_BUFFILE_READ) != (int) size)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not read temporary file \"%s\": %m", FilePathName(spill->file)));
}

void
spill_close(SpillFile *spill)
{
	FileClose(spill->file);
}
