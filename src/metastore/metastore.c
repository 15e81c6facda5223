#include "metastore/metastore.h"

#include "metastore/filesystem/catalog.h"
#include "metastore/rest/catalog.h"

const CatalogMethods *const metastores[] = {
	&filesystem_catalog,
	&rest_catalog,
	NULL,
};

const CatalogMethods *
metastore_find(const char *name)
{
	for (int i = 0; metastores[i] != NULL; i++)
		if (pg_strcasecmp(name, metastores[i]->name) == 0)
			return metastores[i];
	return NULL;
}

/* The catalog goes by name, because another process may have loaded us at another address. */
Table *
table_deserialize(Cursor *cursor)
{
	const char *name = cursor_string(cursor);
	const CatalogMethods *methods = metastore_find(name);

	if (methods == NULL)
		elog(ERROR, "unrecognized metastore \"%s\"", name);
	return table_deserialize_with(methods, cursor);
}
