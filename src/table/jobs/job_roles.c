#include "table/jobs/job_roles.h"

static const Origin *
roles_file(const Table *table)
{
	return table_file(table, table->branch_root, "jobs", "ROLES");
}

static json_t *
users_document(StringArray users)
{
	json_t *list = document_build("[]");

	array_each(user, users)
		document_append(list, document_build("{ss}", "user", user));
	return list;
}

void
job_roles_save(const Table *table, JobRoles roles)
{
	storage_replace(
		table->catalog.storage, roles_file(table),
		document_text(document_build("{sO sO}", "writers", users_document(roles.writers),
									 "compactors", users_document(roles.compactors)),
					  false));
}

static StringArray
parse_users(const json_t *json, const char *key, const Origin *origin)
{
	const json_t *list = member_of_type(json, key, JSON_ARRAY, origin);
	StringArray users = {0};

	for (size_t i = 0; i < json_array_size(list); i++)
		array_push(users, member_string(json_array_get(list, i), "user", origin));
	return users;
}

JobRoles
job_roles_load(const Table *table)
{
	const Origin *origin = roles_file(table);
	Bytes text = storage_read(table->catalog.storage, origin, true);
	const json_t *json;

	if (text.data == NULL)
		return (JobRoles){0};
	json = document_parse(text, origin);
	return (JobRoles){parse_users(json, "writers", origin),
					  parse_users(json, "compactors", origin)};
}
