#include "fdw/expr/pushdown.h"

#include "base/settings.h"

void
require_pushdown(const char *what)
{
	if (settings.require_pushdown)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("%s does not run on vectors", what),
				errdetail("paimon_fdw.debug_require_pushdown is on."));
}
