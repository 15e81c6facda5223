#include "base/descriptor.h"

#include "pgstat.h"
#include "storage/fd.h"

/* Small enough to let a cancel through between two calls. */
#define MAX_TRANSFER ((size_t) 16 * 1024 * 1024)

struct Descriptor
{
	File file;
};

static void
release_descriptor(void *descriptor)
{
	descriptor_close(descriptor);
}

Descriptor *
descriptor_open(const char *path, int flags, mode_t mode)
{
	Descriptor *descriptor = palloc(sizeof(Descriptor));

	descriptor->file = -1;
	on_context_reset(release_descriptor, descriptor);
	descriptor->file = PathNameOpenFilePerm(path, flags | PG_BINARY, mode);
	return descriptor->file >= 0 ? descriptor : NULL;
}

int
descriptor_number(Descriptor *descriptor)
{
	return FileGetRawDesc(descriptor->file);
}

int64
descriptor_read(Descriptor *descriptor, int64 offset, void *out, size_t size)
{
	int64 done = 0;

	while ((size_t) done < size)
	{
		int got;

		CHECK_FOR_INTERRUPTS();
		got = FileRead(descriptor->file, (char *) out + done, (int) Min(size - done, MAX_TRANSFER),
					   offset + done, PG_WAIT_EXTENSION);
		if (got < 0)
			return -1;
		if (got == 0)
			break;
		done += got;
	}
	return done;
}

bool
descriptor_write(Descriptor *descriptor, int64 offset, Bytes bytes)
{
	for (int64 done = 0; (size_t) done < bytes.size;)
	{
		int put;

		CHECK_FOR_INTERRUPTS();
		put =
			FileWrite(descriptor->file, (char *) bytes.data + done,
					  (int) Min(bytes.size - done, MAX_TRANSFER), offset + done, PG_WAIT_EXTENSION);
		if (put <= 0)
			return false;
		done += put;
	}
	return true;
}

bool
descriptor_sync(Descriptor *descriptor)
{
	return FileSync(descriptor->file, PG_WAIT_EXTENSION) == 0;
}

void
descriptor_close(Descriptor *descriptor)
{
	int saved_errno = errno;

	if (descriptor->file >= 0)
		FileClose(descriptor->file);
	descriptor->file = -1;
	errno = saved_errno;
}

bool
folder_list(const char *path, StringArray *names)
{
	DIR *folder = AllocateDir(path);
	const struct dirent *entry;

	if (folder == NULL)
		return false;
	while ((entry = ReadDir(folder, path)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			array_push(*names, pstrdup(entry->d_name));
	}
	FreeDir(folder);
	return true;
}
