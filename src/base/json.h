/*
 * jansson, with documents owned by the current memory context and errors that name the file.
 * Absent and null members are alike.
 */
#ifndef PAIMON_BASE_JSON_H
#define PAIMON_BASE_JSON_H

#include "base/failure.h"

/*
 * PostgreSQL declares json_typeof() and json_object() too, and its json_object() wins at link time.
 */
#include "utils/fmgrprotos.h"
#define json_object jansson_json_object_is_unusable
#include <jansson.h>
#undef json_object

extern json_t *document_parse(Bytes text, const Origin *origin);

/* NULL if the text is not JSON. */
extern json_t *document_parse_or_null(Bytes text);

/* As json_pack(). */
extern json_t *document_build(const char *format, ...);
extern void document_append(json_t *array, json_t *item);
extern void document_set(json_t *object, const char *key, json_t *member);
extern Bytes document_text(const json_t *document, bool indented);

/* Each fails if the member has another type; those with no fallback also if it is absent. */
extern json_t *member_of_type(const json_t *object, const char *key, json_type type,
							  const Origin *origin);
extern const char *member_string(const json_t *object, const char *key, const Origin *origin);
extern const char *member_string_or_null(const json_t *object, const char *key,
										 const Origin *origin);
extern int64 member_integer(const json_t *object, const char *key, const Origin *origin);
extern int64 member_integer_or(const json_t *object, const char *key, int64 fallback,
							   const Origin *origin);

/*
 * member_string() fails on a NUL, which would cut the string short. The first of these keeps any
 * NUL, and the bytes end in another. The second is for text that is only shown, and puts U+FFFD in
 * its place.
 */
extern Bytes member_bytes_or_null(const json_t *object, const char *key, const Origin *origin);
extern const char *member_remark_or_null(const json_t *object, const char *key,
										 const Origin *origin);

#endif
