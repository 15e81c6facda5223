#include "base/failure.h"

#include "access/xact.h"

#include "base/refusal.h"

#define FORMAT_ARGUMENTS(buffer, format)                                                           \
	do                                                                                             \
	{                                                                                              \
		va_list arguments;                                                                         \
		va_start(arguments, format);                                                               \
		vsnprintf(buffer, sizeof(buffer), format, arguments);                                      \
		va_end(arguments);                                                                         \
		drop_broken_tail(buffer);                                                                  \
	} while (0)

#define MAX_CAUSE_LENGTH 512

/* A cause may quote a damaged file or be cut inside a character, yet a message must be text. */
static void
drop_broken_tail(char *cause)
{
	for (size_t length = strlen(cause); !bytes_are_text(bytes_of(cause, length));)
		cause[--length] = '\0';
}

const Origin *
origin_create(const char *table, const char *path)
{
	Origin *origin = palloc(sizeof(Origin));

	*origin = (Origin){table, path};
	return origin;
}

void
origin_trace(const Origin *origin, const char *action)
{
	if (message_level_is_interesting(DEBUG1) && IsTransactionState() &&
		superuser_arg(GetOuterUserId()))
		ereport(DEBUG1, errmsg_internal("paimon_fdw: %s \"%s\"", action, origin->path));
}

static const char *
describe_origin(const Origin *origin)
{
	return origin->column != NULL ? psprintf("a value in column \"%s\"", origin->column)
								  : psprintf("file \"%s\"", origin->path);
}

void
fail_damaged(const Origin *origin, const char *format, ...)
{
	char cause[MAX_CAUSE_LENGTH];

	FORMAT_ARGUMENTS(cause, format);
	if (origin->is_input)
		ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
				errmsg("invalid value for column \"%s\" of Paimon table \"%s\": %s", origin->column,
					   origin->table, cause));
	ereport(
		ERROR, errcode(ERRCODE_DATA_CORRUPTED),
		errmsg("%s of Paimon table \"%s\" is damaged: %s", describe_origin(origin), origin->table,
			   cause),
		errhint(
			"Restore the file from a backup, or roll the table back to a snapshot that does not use it."));
}

void
fail_unsupported_file(const Origin *origin, const char *format, ...)
{
	char feature[MAX_CAUSE_LENGTH];

	FORMAT_ARGUMENTS(feature, format);
	ereport(
		ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
		errmsg("cannot read %s of Paimon table \"%s\": %s is not supported",
			   describe_origin(origin), origin->table, feature),
		errhint(
			"Use Flink or Spark for this table, or have them rewrite its files with Paimon's default settings."));
}

void
fail_unsupported(const char *action, const char *table, const char *format, ...)
{
	char feature[MAX_CAUSE_LENGTH];

	FORMAT_ARGUMENTS(feature, format);
	refuse(refusal_of_feature(action, table, feature));
	pg_unreachable();
}
