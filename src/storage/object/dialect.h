/*
 * What differs between object stores: how a request is spelled and signed, and how its reply is
 * read. A dialect sends nothing and waits for nothing. When to send, to retry and to give up is
 * decided once for all of them, by the other files of this folder.
 *
 * The path of an object is <scheme>://<bucket>/<key>.
 */
#ifndef PAIMON_STORAGE_OBJECT_DIALECT_H
#define PAIMON_STORAGE_OBJECT_DIALECT_H

#include "storage/backend/methods.h"

/* As the offset of a range, it asks for the object's last bytes. */
#define FROM_END (-1)

typedef enum ObjectAction
{
	OBJECT_GET,
	OBJECT_LIST,
	OBJECT_PUT,
	OBJECT_PUT_IF_ABSENT,
	OBJECT_COPY,
	OBJECT_DELETE,

	/* The steps of an upload in parts. */
	UPLOAD_BEGIN,
	UPLOAD_PART,
	UPLOAD_COMPLETE,
	UPLOAD_ABORT
} ObjectAction;

typedef enum ListDepth
{
	LIST_FIRST_KEY,
	LIST_ONE_LEVEL,
	LIST_ALL_LEVELS
} ListDepth;

typedef struct ObjectRequest
{
	ObjectAction action;
	const Origin *origin; /* of the object, or of the folder to list */
	Persistence persistence;

	FileRange range;	/* to get; of size 0 for the whole object */
	Bytes body;			/* to put, or of a part */
	const char *source; /* the path to copy */

	ListDepth depth;
	const char *page_token; /* NULL for a listing's first page */

	const char *upload_id;
	int part_number;	   /* from 1 */
	StringArray part_tags; /* to complete an upload: those of all its parts, in order */
} ObjectRequest;

typedef struct ListingPage
{
	/* Each path is a whole key. That of a subfolder ends in a slash, and has no size or time. */
	ArrayOf(StoredFile) entries;
	const char *next_token; /* NULL on the last page */
} ListingPage;

/* The words for an error. A store can echo what it was sent, so they quote no free text of its. */
typedef struct ObjectFailure
{
	int sqlstate;
	const char *cause;
	const char *hint;	/* or NULL */
	const char *detail; /* or NULL */
} ObjectFailure;

/* config is the dialect's own struct, with the address and the keys. */
typedef struct ObjectDialect
{
	int part_size; /* a power of two */
	int max_parts;
	int64 max_copy_size;

	/* With HTTP_HURRY these raise no error. build sets all but the persistence and the usage. */
	HttpRequest (*build)(const void *config, const ObjectRequest *request);
	void (*sign)(const void *config, HttpRequest *request);

	/* Does a failure say that there is no such object? That a conditional put found one? */
	bool (*says_absent)(const HttpReply *reply);
	bool (*says_name_taken)(const HttpReply *reply);

	/* Does a success for OBJECT_COPY or UPLOAD_COMPLETE confirm that the work was done? */
	bool (*says_done)(ObjectAction action, const HttpReply *reply);

	/* Each reads a success, and returns false or NULL if it is garbled. */
	bool (*read_listing)(const HttpReply *reply, ListingPage *page);
	const char *(*read_upload_id)(const HttpReply *reply);
	const char *(*read_part_tag)(const HttpCall *call);

	ObjectFailure (*explain_failure)(const void *config, const HttpCall *call,
									 const HttpReply *reply);
	ObjectFailure (*explain_garbled)(const void *config);

	/* The same for all foreign servers that reach the object, and for no others. */
	char *(*identity)(const void *config, const char *path);

	/* Takes over the grant's keys, if there is one. What it keeps goes in the current context. */
	void (*follow_catalog)(void *config, const char *warehouse, const CatalogStoreOptions *options);
	void (*require_writable)(const void *config, const char *table);

	void (*serialize)(const void *config, StringInfo out);
	void *(*deserialize)(Cursor *cursor);
} ObjectDialect;

static inline char *
object_bucket(const char *path)
{
	const char *bucket = strstr(path, "://") + strlen("://");

	return pnstrdup(bucket, strcspn(bucket, "/"));
}

/* Empty for the path of a bucket. */
static inline const char *
object_key(const char *path)
{
	const char *slash = strchr(strstr(path, "://") + strlen("://"), '/');

	return slash != NULL ? slash + 1 : "";
}

/* What all keys in the folder start with. */
static inline const char *
folder_key_prefix(const char *path)
{
	return object_key(path)[0] != '\0' ? psprintf("%s/", object_key(path)) : "";
}

#endif
