/* Roles. */
#ifndef PAIMON_TABLE_JOBS_JOB_ROLES_H
#define PAIMON_TABLE_JOBS_JOB_ROLES_H

#include "table/catalog/table.h"

/* The commit users that are known to have written rows, and those that have only compacted. */
typedef struct JobRoles
{
	StringArray writers;
	StringArray compactors;
} JobRoles;

/* What a job needs to restart depends on its role, which its last snapshots may not show. */
extern void job_roles_save(const Table *table, JobRoles roles);
extern JobRoles job_roles_load(const Table *table);

#endif
