/* Which paths belong to a warehouse. */
#include "storage/s3/request.h"

#include <limits.h>

static char *
local_path(const char *location)
{
	char *path;

	if (pg_strncasecmp(location, "file:", 5) == 0)
	{
		location += 5;
		if (pg_strncasecmp(location, "//localhost/", strlen("//localhost/")) == 0)
			location += strlen("//localhost");
		else if (string_starts_with(location, "//"))
			location += 2;
	}
	if (location[0] != '/')
		return NULL;
	path = pstrdup(location);
	canonicalize_path(path);
	return path;
}

/* The bucket's name can become part of a host's, so it has no user, port or escape. */
static char *
remote_path(const char *bucket)
{
	size_t size = 0;
	char *key;

	while (bucket[size] != '\0' && !IS_HIGHBIT_SET(bucket[size]) &&
		   (isalnum((uint8) bucket[size]) || (size > 0 && strchr("-._", bucket[size]) != NULL)))
		size++;
	if (size == 0 || (bucket[size] != '/' && bucket[size] != '\0'))
		return NULL;
	key = psprintf("/%s", bucket + size);
	canonicalize_path(key);
	return psprintf("s3://%.*s%s", (int) size, bucket, strcmp(key, "/") != 0 ? key : "");
}

char *
location_path(const char *location)
{
	static const char *const schemes[] = {"s3://", "s3a://", "oss://"};

	for (size_t i = 0; i < lengthof(schemes); i++)
		if (pg_strncasecmp(location, schemes[i], strlen(schemes[i])) == 0)
			return remote_path(location + strlen(schemes[i]));
	return local_path(location);
}

bool
is_plain_file_name(const char *name)
{
	return name[0] != '\0' && strchr(name, '/') == NULL && strcmp(name, ".") != 0 &&
		   strcmp(name, "..") != 0;
}

bool
is_plain_path(const char *path)
{
	for (;;)
	{
		size_t size = strcspn(path, "/");

		if (size <= 2 && strspn(path, ".") >= size)
			return false;
		if (path[size] == '\0')
			return true;
		path += size + 1;
	}
}

static char *
without_links(const char *path)
{
	char resolved[PATH_MAX];

	if (path_is_remote(path))
		return pstrdup(path);

	return realpath(path, resolved) != NULL ? pstrdup(resolved) : NULL;
}

static bool
lies_within(const char *root, const char *resolved)
{
	return strcmp(root, "/") == 0 ? resolved[0] == '/' : path_is_prefix_of_path(root, resolved);
}

char *
location_within(const char *path, StringArray locations)
{
	char *resolved = without_links(path);

	array_each(location, locations)
	{
		const char *root = without_links(location_path(location));

		if (resolved != NULL && root != NULL && lies_within(root, resolved))
			return resolved;
	}
	return NULL;
}

Encryption
encryption_copy(const Encryption *encryption)
{
	return (Encryption){string_copy_if_any(encryption->method),
						string_copy_if_any(encryption->unmet)};
}

ObjectStore
object_store_copy(const ObjectStore *store)
{
	ObjectStore copy = *store;

	copy.endpoint = string_copy_if_any(store->endpoint);
	copy.region = string_copy_if_any(store->region);
	copy.ca_file = string_copy_if_any(store->ca_file);
	copy.keys.id = string_copy_if_any(store->keys.id);
	copy.keys.secret = string_copy_if_any(store->keys.secret);
	copy.keys.session_token = string_copy_if_any(store->keys.session_token);
	copy.encryption = encryption_copy(&store->encryption);
	return copy;
}

static Storage *
storage_create(ObjectStore store)
{
	Storage *storage = palloc0(sizeof(Storage));

	storage->client = palloc(sizeof(S3Client));
	*storage->client = (S3Client){CurrentMemoryContext, store};
	return storage;
}

Storage *
storage_open(const StorageOptions *options)
{
	Storage *storage = storage_create(object_store_copy(&options->store));

	storage->warehouse = without_links(location_path(options->warehouse));
	if (storage->warehouse == NULL)
		ereport(
			ERROR, errcode_for_file_access(),
			errmsg("could not open Paimon warehouse \"%s\": %m", options->warehouse),
			errhint(
				"The server's option \"warehouse\" must name a folder that the PostgreSQL server's operating system user can read."));
	array_push(storage->roots, storage->warehouse);
	array_each(location, options->allowed_locations)
	{
		const char *root = without_links(location_path(location));

		if (root != NULL)
			array_push(storage->roots, root);
	}
	return storage;
}

void
storage_set_key_source(Storage *storage, KeySource source, void *argument)
{
	storage->client->key_source = source;
	storage->client->key_argument = argument;
	if (storage->client->store.keys.id != NULL)
		s3_plan_renewal(storage->client);
}

HttpUsage *
storage_usage(const Storage *storage)
{
	return &storage->client->usage;
}

const char *
storage_warehouse(const Storage *storage)
{
	return storage->warehouse;
}

static void
require_inside(const Storage *storage, const Origin *origin, const char *resolved)
{
	array_each(root, storage->roots)
		if (lies_within(root, resolved))
			return;
	ereport(
		ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
		errmsg("path \"%s\" of Paimon table \"%s\" leads outside the warehouse", origin->path,
			   origin->table),
		errhint(
			"If the table belongs there, add the place to the server's option \"allowed_locations\"."));
}

S3Client *
client_for(const Storage *storage, const Origin *origin)
{
	if (!path_is_remote(origin->path))
		return NULL;

	/* A store, or a proxy before it, could take ".." for a step up. */
	require_inside(storage, origin,
				   is_plain_path(origin->path + strlen("s3://")) ? origin->path : "");
	return storage->client;
}

static bool
is_disk_failure(int cause)
{
	return cause == EIO || cause == ESTALE;
}

static char *
resolve_local(const Storage *storage, const Origin *origin)
{
	char *resolved = without_links(origin->path);
	int cause = errno;

	if (resolved != NULL)
	{
		require_inside(storage, origin, resolved);
		return resolved;
	}

	/* Judge by the part that exists, so that errors do not tell what lies outside. */
	for (char *above = pstrdup(origin->path);
		 resolved == NULL && above[0] == '/' && !is_disk_failure(cause);)
	{
		get_parent_directory(above);
		resolved = without_links(above);
		if (resolved == NULL && is_disk_failure(errno))
			cause = errno;
	}
	if (!is_disk_failure(cause))
		require_inside(storage, origin, resolved != NULL ? resolved : "");
	errno = cause;
	if (cause != ENOENT && cause != ENOTDIR)
		ereport(
			ERROR, errcode_for_file_access(),
			errmsg("could not reach \"%s\" of Paimon table \"%s\": %m", origin->path,
				   origin->table),
			errhint(
				"The PostgreSQL server's operating system user must be able to read the table's folders."));
	return NULL;
}

char *
storage_resolve(const Storage *storage, const Origin *origin)
{
	const S3Client *client = client_for(storage, origin);

	return client != NULL ? s3_identity(client, origin->path) : resolve_local(storage, origin);
}

static void
append_optional(StringInfo out, const char *text)
{
	append_byte(out, text != NULL);
	if (text != NULL)
		append_string(out, text);
}

static const char *
take_optional(Cursor *cursor)
{
	return cursor_byte(cursor) ? cursor_string(cursor) : NULL;
}

static void
append_store(StringInfo out, const ObjectStore *store)
{
	append_optional(out, store->endpoint);
	append_optional(out, store->region);
	append_optional(out, store->ca_file);
	append_byte(out, store->path_style);
	append_byte(out, store->is_oss);
	append_optional(out, store->keys.id);
	append_optional(out, store->keys.secret);
	append_optional(out, store->keys.session_token);
	append_zigzag(out, store->keys.expires_at_millis);
	append_optional(out, store->encryption.method);
	append_optional(out, store->encryption.unmet);
}

static ObjectStore
take_store(Cursor *cursor)
{
	ObjectStore store;

	store.endpoint = take_optional(cursor);
	store.region = take_optional(cursor);
	store.ca_file = take_optional(cursor);
	store.path_style = cursor_byte(cursor);
	store.is_oss = cursor_byte(cursor);
	store.keys.id = take_optional(cursor);
	store.keys.secret = take_optional(cursor);
	store.keys.session_token = take_optional(cursor);
	store.keys.expires_at_millis = cursor_zigzag(cursor);
	store.encryption.method = take_optional(cursor);
	store.encryption.unmet = take_optional(cursor);
	return store;
}

void
storage_serialize(const Storage *storage, StringInfo out)
{
	append_store(out, &storage->client->store);
	append_zigzag(out, storage->roots.count);
	array_each(root, storage->roots)
		append_string(out, root);
}

Storage *
storage_deserialize(Cursor *cursor)
{
	Storage *storage = storage_create(take_store(cursor));
	int64 count = cursor_zigzag(cursor);

	storage->warehouse = cursor_string(cursor);
	array_push(storage->roots, storage->warehouse);
	while (storage->roots.count < count)
		array_push(storage->roots, cursor_string(cursor));
	return storage;
}

const StoreTraits *
store_traits(const char *path)
{
	static const StoreTraits local = {.has_folders = true, .creates_atomically = true};
	static const StoreTraits remote = {.is_slow = true};

	return path_is_remote(path) ? &remote : &local;
}
