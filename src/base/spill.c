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

int64
spill_append(SpillFile *spill, Bytes bytes)
{
	int64 place = spill->size;

	if (FileWrite(spill->file, (char *) bytes.data, (int) bytes.size, place,
				  WAIT_EVENT_BUFFILE_WRITE) != (int) bytes.size)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not write to temporary file \"%s\": %m", FilePathName(spill->file)));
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
