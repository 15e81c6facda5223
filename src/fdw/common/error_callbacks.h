/* Functions for an ErrorContextCallback. */
#ifndef PAIMON_FDW_COMMON_ERROR_CALLBACKS_H
#define PAIMON_FDW_COMMON_ERROR_CALLBACKS_H

#include "base/base.h"

/* Keeps a statement that may hold a secret out of the log. */
static inline void
hide_statement(void *unused)
{
	errhidestmt(true);
	errhidecontext(true);
}

/* Makes a position in an error refer to our statement instead of the client's. */
static inline void
locate_error(void *text)
{
	int position = geterrposition();

	if (position > 0)
	{
		errposition(0);
		internalerrposition(position);
		internalerrquery(text);
	}
}

#endif
