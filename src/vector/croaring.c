#include "base/base.h"

#include <dlfcn.h>

#include "vector/croaring.h"

/* The Makefile gives the name with its version. */
#ifndef CROARING_SONAME
#define CROARING_SONAME "libroaring.so"
#endif

/*
 * RTLD_LOCAL keeps its symbols from others. RTLD_DEEPBIND keeps theirs from its calls to itself,
 * but AddressSanitizer refuses that flag.
 */
#if defined(RTLD_DEEPBIND) && !defined(__SANITIZE_ADDRESS__)
#define PRIVATE_SCOPE (RTLD_LOCAL | RTLD_DEEPBIND)
#else
#define PRIVATE_SCOPE RTLD_LOCAL
#endif

#define FIND_FUNCTION(name) roaring.name = require_loaded(dlsym(library, "roaring_" #name));

CRoaring roaring;

static void *
require_loaded(void *result)
{
	const char *cause = result == NULL ? dlerror() : NULL;

	if (result == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE),
				errmsg("could not load CRoaring: %s", cause),
				errhint("Install the library \"%s\", which paimon_fdw was built for.",
						CROARING_SONAME));
	return result;
}

void
croaring_load(void)
{
	static bool is_loaded;
	void *library;

	if (is_loaded)
		return;
	library = require_loaded(dlopen(CROARING_SONAME, RTLD_NOW | PRIVATE_SCOPE));
	CROARING_FUNCTIONS(FIND_FUNCTION)
	is_loaded = true;
}
