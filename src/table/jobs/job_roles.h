/*
 * Remembers in the file jobs/ROLES which jobs write rows and which only compact.
 *
 * A dedicated compactor needs more snapshots to restart than a writer does (see ResumePoint). An
 * idle job's last snapshots are empty and do not show which it is, so expire_snapshots saves the
 * roles before it removes the snapshots that do.
 */
#ifndef PAIMON_TABLE_JOBS_JOB_ROLES_H
#define PAIMON_TABLE_JOBS_JOB_ROLES_H

#include "table/catalog/table.h"

/* The commit users that are known to have written rows, and those that have only compacted. */
typedef struct JobRoles
{
	StringArray writers;
	StringArray compactors;
} JobRoles;

extern void job_roles_save(const Table *table, JobRoles roles);
extern JobRoles job_roles_load(const Table *table);

#endif
