#include "base/json.h"

#include "base/file_limits.h"

static void
release_document(void *owner)
{
	json_decref(*(json_t **) owner);
}

/* Where to put a document so that it is released with the current context. */
static json_t **
create_owner(void)
{
	json_t **owner = palloc0(sizeof(json_t *));

	on_context_reset(release_document, owner);
	return owner;
}

json_t *
document_parse(Bytes text, const Origin *origin)
{
	json_t **owner = create_owner();
	json_error_t error;

	limit_size(text.size, MAX_JSON_SIZE, "a JSON text", origin);
	*owner = json_loadb((const char *) text.data, text.size, JSON_ALLOW_NUL, &error);
	if (*owner == NULL)
		fail_damaged(origin, "invalid JSON at byte %d: %s", error.position, error.text);
	return *owner;
}

json_t *
document_parse_or_null(Bytes text)
{
	json_t **owner = create_owner();

	*owner = json_loadb((const char *) text.data, text.size, JSON_ALLOW_NUL, NULL);
	return *owner;
}

json_t *
document_build(const char *format, ...)
{
	json_t **owner = create_owner();
	json_error_t error;
	va_list arguments;

	va_start(arguments, format);
	*owner = json_vpack_ex(&error, 0, format, arguments);
	va_end(arguments);
	if (*owner == NULL)
		elog(ERROR, "could not build JSON: %s", error.text);
	return *owner;
}

void
document_append(json_t *array, json_t *item)
{
	if (json_array_append(array, item) != 0)
		require_memory(NULL);
}

void
document_set(json_t *object, const char *key, json_t *member)
{
	if (json_object_set(object, key, member) != 0)
		require_memory(NULL);
}

Bytes
document_text(const json_t *document, bool indented)
{
	size_t flags = indented ? JSON_INDENT(2) : JSON_COMPACT;
	size_t size = json_dumpb(document, NULL, 0, flags);
	char *text = palloc(size);

	if (size == 0 || json_dumpb(document, text, size, flags) != size)
		elog(ERROR, "could not format JSON");
	return bytes_of(text, size);
}

static bool
has_member(const json_t *object, const char *key)
{
	const json_t *member = json_object_get(object, key);

	return member != NULL && !json_is_null(member);
}

json_t *
member_of_type(const json_t *object, const char *key, json_type type, const Origin *origin)
{
	json_t *member = json_object_get(object, key);

	if (!has_member(object, key))
		fail_damaged(origin, "key \"%s\" is missing", key);
	if (json_typeof(member) != type)
		fail_damaged(origin, "key \"%s\" has a value of the wrong type", key);
	return member;
}

const char *
member_string(const json_t *object, const char *key, const Origin *origin)
{
	const json_t *member = member_of_type(object, key, JSON_STRING, origin);

	if (strlen(json_string_value(member)) != json_string_length(member))
		fail_unsupported_file(origin, "a NUL character in \"%s\"", key);
	return json_string_value(member);
}

Bytes
member_bytes_or_null(const json_t *object, const char *key, const Origin *origin)
{
	const json_t *member =
		has_member(object, key) ? member_of_type(object, key, JSON_STRING, origin) : NULL;

	return bytes_of(json_string_value(member), json_string_length(member));
}

const char *
member_remark_or_null(const json_t *object, const char *key, const Origin *origin)
{
	Bytes text = member_bytes_or_null(object, key, origin);
	StringInfo shown;

	if (text.data == NULL || memchr(text.data, '\0', text.size) == NULL)
		return (const char *) text.data;
	shown = makeStringInfo();
	for (size_t i = 0; i < text.size; i++)
		if (text.data[i] == '\0')
			appendStringInfoString(shown, "\xEF\xBF\xBD");
		else
			appendStringInfoChar(shown, (char) text.data[i]);
	return shown->data;
}

const char *
member_string_or_null(const json_t *object, const char *key, const Origin *origin)
{
	return has_member(object, key) ? member_string(object, key, origin) : NULL;
}

int64
member_integer(const json_t *object, const char *key, const Origin *origin)
{
	return json_integer_value(member_of_type(object, key, JSON_INTEGER, origin));
}

int64
member_integer_or(const json_t *object, const char *key, int64 fallback, const Origin *origin)
{
	return has_member(object, key) ? member_integer(object, key, origin) : fallback;
}
