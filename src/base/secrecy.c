#include "base/secrecy.h"

bool partitions_are_secret;

const char *
text_with_path(const ErrorData *error)
{
	const char *text = psprintf("%s%s%s", error->message, error->detail != NULL ? ". " : "",
								error->detail != NULL ? error->detail : "");

	return strstr(text, "/bucket-") != NULL ? text : NULL;
}

void
rethrow_without_path(const char *table)
{
	const ErrorData *error = CopyErrorData();
	const char *text = text_with_path(error);

	if (text == NULL)
		PG_RE_THROW();
	FlushErrorState();
	ereport(ERROR, errcode(error->sqlerrcode),
			errmsg("could not access a file of Paimon table \"%s\"", table),
			errdetail_log("%s", text),
			errhint("The server's log names the file and the cause. They are not shown to a role "
					"from which rows are hidden."));
}

void
run_keeping_secrets(const char *table, void (*work)(void *argument), void *argument)
{
	MemoryContext caller = CurrentMemoryContext;

	if (!partitions_are_secret)
	{
		work(argument);
		return;
	}
	PG_TRY();
	{
		work(argument);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		rethrow_without_path(table);
	}
	PG_END_TRY();
}
