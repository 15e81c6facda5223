/*
 * Publishes a local file, such as snapshot-N, while Java may be publishing the same name.
 *
 * Java (FileIO.tryToWriteAtomic, LocalFileIO.rename) writes a temporary file, checks that the name
 * is free, and renames the file onto it. Only a lock within one JVM joins the last two steps, so
 * its rename would silently replace a file that we put there in between. We therefore:
 *
 * 1. Write and sync a temporary file, named as Java names its own.
 * 2. link() it to the name. Unlike rename(), that fails if the name is taken.
 * 3. Remove all temporary files for that name. A rival that found the name free had written its
 *    temporary file before our link, and cannot rename it once it is gone.
 * 4. Read the file back. After step 3 it has either been replaced already, or never will be.
 * 5. Sync the folder.
 *
 * From step 2 on, readers may see the file, so the caller is told that before the link, and the
 * remaining steps cannot be cancelled.
 */
#include "storage/local/publish.h"

#include <unistd.h>

#include "base/cleanup.h"
#include "storage/local/input.h"
#include "storage/local/output.h"
#include "storage/local/undo.h"

/* For the cleanup, which removes the temporary file whether or not it has been published. */
typedef struct Temporary
{
	Store *store;
	CreatedFiles created;
} Temporary;

static Temporary *
temporary_create(Store *store)
{
	Temporary *temporary = palloc(sizeof(Temporary));

	*temporary = (Temporary){store, {CurrentMemoryContext}};
	return temporary;
}

static LocalOutput *
write_temporary(Temporary *temporary, const Origin *origin, Bytes content)
{
	OutputFile *file =
		local_create(temporary->store, origin_create(origin->table, temporary_path(origin->path)),
					 &temporary->created);

	local_append(file, content);
	sync_and_close((LocalOutput *) file);
	return (LocalOutput *) file;
}

static void
remove_rivals(const char *folder, const Origin *origin)
{
	StringArray names = {0};

	if (!folder_list(folder, &names))
		fail_to_write(origin);
	array_each(name, names)
		if (is_temporary_name_for(name, base_name(origin->path)) &&
			unlink(psprintf("%s/%s", folder, name)) != 0 && errno != ENOENT)
			fail_to_write(origin);
}

/* A third writer may have built on our file while it stood, so this is not simply a lost race. */
static void
require_not_replaced(Store *store, const Origin *origin, Bytes content)
{
	Bytes found = local_read_whole(store, origin);

	if (found.data != NULL && !bytes_equal(found, content))
		ereport(ERROR, errcode(ERRCODE_TRANSACTION_RESOLUTION_UNKNOWN),
				errmsg("another writer replaced \"%s\" of Paimon table \"%s\" as it was published",
					   origin->path, origin->table),
				errdetail("The change is lost, unless a third writer built on it in that moment."),
				errhint("Look at the table before you repeat the transaction."));
}

static void
discard_temporary(void *argument)
{
	const Temporary *temporary = argument;

	local_discard(temporary->store, temporary->created.paths, (FileSeriesArray){0});
}

void
local_publish(Store *store, const Origin *origin, Bytes content, bool *may_be_visible)
{
	Temporary *temporary = temporary_create(store);

	CLEANUP_BEGIN(discard_temporary, temporary);
	{
		const LocalOutput *file = write_temporary(temporary, origin, content);
		const char *path = psprintf("%s/%s", file->folder, base_name(origin->path));

		CHECK_FOR_INTERRUPTS();
		*may_be_visible = true;

		/* Over NFS, link() can report a failure after it has worked, so the content decides. */
		if (link(file->path, path) != 0)
		{
			int cause = errno;
			Bytes found = local_read_whole(store, origin);

			/* ENOENT can be a lost race too: the winner has removed our temporary file. */
			*may_be_visible = bytes_equal(found, content);
			errno = cause;
			if (cause != EEXIST && found.data == NULL)
				fail_to_write(origin);
		}
		if (*may_be_visible)
		{
			/* A cancel here would leave the file open to a rival, and not synced. */
			HOLD_INTERRUPTS();
			remove_rivals(file->folder, origin);
			require_not_replaced(store, origin, content);
			sync_folder(file->folder, origin);
			RESUME_INTERRUPTS();
		}
	}
	CLEANUP_END();
}

void
local_replace(Store *store, const Origin *origin, Bytes content)
{
	Temporary *temporary = temporary_create(store);

	CLEANUP_BEGIN(discard_temporary, temporary);
	{
		const LocalOutput *file = write_temporary(temporary, origin, content);

		if (rename(file->path, psprintf("%s/%s", file->folder, base_name(origin->path))) != 0)
			fail_to_write(origin);
	}
	CLEANUP_END();
}
