#include "storage/local/store.h"

#include "storage/local/input.h"
#include "storage/local/links.h"
#include "storage/local/output.h"
#include "storage/local/publish.h"
#include "storage/local/undo.h"

static char *
parse_location(const char *text, LocationFault *fault)
{
	char *path;

	if (pg_strncasecmp(text, "//localhost/", strlen("//localhost/")) == 0)
		text += strlen("//localhost");
	else if (string_starts_with(text, "//"))
	{
		text += 2;
		if (text[0] != '/')
			*fault = (LocationFault){"a folder on this machine, as in file:///data/warehouse",
									 "what follows two slashes is the name of a host"};
	}
	if (text[0] != '/')
		return NULL;
	path = pstrdup(text);
	canonicalize_path(path);
	return path;
}

static const FileMethods local_files = {
	.without_links = local_without_links,
	.resolve = local_resolve,
	.version = local_version,
	.exists = local_exists,
	.describe = local_describe,
	.has_folder = local_exists,
	.list = local_list,
	.walk = local_walk,
	.find_missing = local_find_missing,
	.read_whole = local_read_whole,
	.open = local_open,
	.read = local_read,
	.create = local_create,
	.append = local_append,
	.finish = local_finish,
	.publish = local_publish,
	.replace = local_replace,
	.duplicate = local_link,
	.remove_all = local_remove_all,
	.remove_empty_folder = local_remove_empty_folder,
	.discard = local_discard,
	.may_exist = local_may_exist,
	.undo_file = local_undo_file,
	.undo_folder = local_undo_folder,
};

const StorageMethods local_storage = {
	.traits = {.has_folders = true, .creates_atomically = true},
	.files = &local_files,
	.schemes = (const char *const[]){"file", NULL},
	.path_prefix = "/",
	.location_forms = "an absolute path, a file: URI without a host",
	.parse_location = parse_location,
};
