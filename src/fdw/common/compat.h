/*
 * Differences between PostgreSQL's versions in the planner, the executor and the catalogs. Where it
 * can, this gives older servers the newest one's interface. No other file of fdw/ tests the
 * version.
 */
#ifndef PAIMON_FDW_COMMON_COMPAT_H
#define PAIMON_FDW_COMMON_COMPAT_H

#include "base/base.h"

/* These declare what the macros below replace, so they must not come after them. */
#include "catalog/pg_class.h"
#include "catalog/pg_foreign_server.h"
#include "commands/explain.h"
#include "commands/vacuum.h"
#include "executor/executor.h"
#include "funcapi.h"
#include "optimizer/pathnode.h"
#include "parser/parse_relation.h"
#include "parser/parsetree.h"
#include "utils/acl.h"
#include "utils/guc_tables.h"
#include "utils/pg_locale.h"

#if PG_VERSION_NUM >= 180000

#include "commands/explain_format.h"
#include "commands/explain_state.h"

#define collation_is_c(collation) (pg_newlocale_from_collation(collation)->collate_is_c)
#define EXECUTOR_RUN_PARAMETERS QueryDesc *query, ScanDirection direction, uint64 count
#define EXECUTOR_RUN_ARGUMENTS query, direction, count

#else

#define ATTRIBUTE_GENERATED_VIRTUAL 'v'
#define returningClause returningList
#define collation_is_c(collation) lc_collate_is_c(collation)
#define vacuum_delay_point(is_analyze) vacuum_delay_point()
#define ExecutorRun(query, direction, count) ExecutorRun(query, direction, count, true)
#define EXECUTOR_RUN_PARAMETERS QueryDesc *query, ScanDirection direction, uint64 count, bool once
#define EXECUTOR_RUN_ARGUMENTS query, direction, count, once

#if PG_VERSION_NUM >= 170000
#define create_foreignscan_path(root, relation, target, rows, disabled, ...)                       \
	create_foreignscan_path(root, relation, target, rows, __VA_ARGS__)
#define create_foreign_upper_path(root, relation, target, rows, disabled, ...)                     \
	create_foreign_upper_path(root, relation, target, rows, __VA_ARGS__)
#else
#define create_foreignscan_path(root, relation, target, rows, disabled, startup, total, order,     \
								outer, subpath, clauses, private)                                  \
	create_foreignscan_path(root, relation, target, rows, startup, total, order, outer, subpath,   \
							private)
#define create_foreign_upper_path(root, relation, target, rows, disabled, startup, total, order,   \
								  subpath, clauses, private)                                       \
	create_foreign_upper_path(root, relation, target, rows, startup, total, order, subpath, private)
#endif

#endif

#if PG_VERSION_NUM >= 170000
#define forget_not_null_columns(relation) ((relation)->notnullattnums = NULL)
#else
#define forget_not_null_columns(relation) ((void) 0)
#endif

#if PG_VERSION_NUM >= 160000

#define processed_group_clause(root) ((root)->processed_groupClause)
#define query_permissions(query) ((query)->rteperminfos)
#define executed_permissions(estate) ((estate)->es_rteperminfos)
#define adopt_permissions(query, parser) ((query)->rteperminfos = (parser)->p_rteperminfos)
#define entry_permissions(query, entry) getRTEPermissionInfo((query)->rteperminfos, entry)

/* Whose rights apply to a table; InvalidOid for the current user's, and for an inheriting table. */
#define entry_user(permissions, entry)                                                             \
	((entry)->perminfoindex != 0 ? getRTEPermissionInfo(permissions, entry)->checkAsUser           \
								 : InvalidOid)

/* The same for any table of a plan. Only the root of an inheritance tree has permissions. */
static inline Oid
planned_user(const PlannedStmt *plan, Index index)
{
	RangeTblEntry *entry = rt_fetch(index, plan->rtable);
	ListCell *cell;

	if (entry->perminfoindex == 0)
		foreach(cell, plan->appendRelations)
			if (lfirst_node(AppendRelInfo, cell)->child_relid == index)
				return planned_user(plan, lfirst_node(AppendRelInfo, cell)->parent_relid);
	return entry_user(plan->permInfos, entry);
}

/*
 * Removes a table's permissions from a plan if they ask for nothing. The planner needs an entry for
 * each table, but the executor asserts that each entry requires something.
 */
static inline void
drop_waived_permissions(PlannedStmt *plan, RangeTblEntry *entry)
{
	ListCell *cell;

	if (getRTEPermissionInfo(plan->permInfos, entry)->requiredPerms != 0)
		return;
	plan->permInfos = list_delete_nth_cell(plan->permInfos, (int) entry->perminfoindex - 1);
	foreach(cell, plan->rtable)
		if (lfirst_node(RangeTblEntry, cell)->perminfoindex > entry->perminfoindex)
			lfirst_node(RangeTblEntry, cell)->perminfoindex--;
	entry->perminfoindex = 0;
}

static inline const struct config_generic *
find_setting(const char *name)
{
	return find_option(name, false, false, ERROR);
}

#else

typedef RangeTblEntry RTEPermissionInfo;

#define processed_group_clause(root) ((root)->parse->groupClause)
#define query_permissions(query) ((query)->rtable)
#define executed_permissions(estate) ((estate)->es_range_table)
#define adopt_permissions(query, parser) ((void) 0)
#define entry_permissions(query, entry) (entry)
#define drop_waived_permissions(plan, entry) ((void) 0)
#define entry_user(permissions, entry) ((entry)->checkAsUser)
#define planned_user(plan, index) (rt_fetch(index, (plan)->rtable)->checkAsUser)

/* 15.0 has only this name, and the later minor releases keep it. */
#define InitMaterializedSRF SetSingleFuncCall

/* A partition that a row is routed to has no range table entry. */
static inline Oid
ExecGetResultRelCheckAsUser(const ResultRelInfo *target, EState *estate)
{
	if (target->ri_RangeTableIndex == 0)
		target = target->ri_RootResultRelInfo;
	return exec_rt_fetch(target->ri_RangeTableIndex, estate)->checkAsUser;
}

/* Only the catalogs that we ask about. Another does not compile. */
#define object_ownercheck(catalog, object, role) ownercheck_##catalog(object, role)
#define object_aclcheck(catalog, object, role, mode) aclcheck_##catalog(object, role, mode)
#define ownercheck_RelationRelationId pg_class_ownercheck
#define aclcheck_NamespaceRelationId pg_namespace_aclcheck
#define aclcheck_ForeignServerRelationId pg_foreign_server_aclcheck

static inline const struct config_generic *
find_setting(const char *name)
{
	struct config_generic **variable = get_guc_variables();

	while (strcmp((*variable)->name, name) != 0)
		variable++;
	return *variable;
}

#endif

#endif
