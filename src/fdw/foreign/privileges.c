#include "fdw/foreign/privileges.h"

#include "access/sysattr.h"
#include "utils/formatting.h"
#include "utils/guc.h"

#include "fdw/common/compat.h"

/* The columns are offset as pull_varattnos() does it. With none, any one column will do. */
static bool
columns_are_granted(Oid relation, const Bitmapset *columns, Oid user, AclMode mode)
{
	if (bms_is_empty(columns))
		return pg_attribute_aclcheck_all(relation, user, mode, ACLMASK_ANY) == ACLCHECK_OK;
	for (int member = -1; (member = bms_next_member(columns, member)) >= 0;)
	{
		AttrNumber column = (AttrNumber) (member + FirstLowInvalidHeapAttributeNumber);

		if ((column == InvalidAttrNumber
				 ? pg_attribute_aclcheck_all(relation, user, mode, ACLMASK_ALL)
				 : pg_attribute_aclcheck(relation, column, user, mode)) != ACLCHECK_OK)
			return false;
	}
	return true;
}

/* The executor's own check would call ExecutorCheckPerms_hook, which auditors log as an access. */
static bool
is_granted(const RTEPermissionInfo *needed)
{
	Oid user = OidIsValid(needed->checkAsUser) ? needed->checkAsUser : GetUserId();
	AclMode lacking = needed->requiredPerms;

	if (lacking != 0)
		lacking &= ~pg_class_aclmask(needed->relid, user, lacking, ACLMASK_ALL);
	return (lacking & ~(AclMode) (ACL_SELECT | ACL_INSERT | ACL_UPDATE)) == 0 &&
		   ((lacking & ACL_SELECT) == 0 ||
			columns_are_granted(needed->relid, needed->selectedCols, user, ACL_SELECT)) &&
		   ((lacking & ACL_INSERT) == 0 ||
			columns_are_granted(needed->relid, needed->insertedCols, user, ACL_INSERT)) &&
		   ((lacking & ACL_UPDATE) == 0 ||
			columns_are_granted(needed->relid, needed->updatedCols, user, ACL_UPDATE));
}

/* The views and parents that lead to a table are all in its own query or in one around it. */
bool
statement_is_permitted(PlannerInfo *root)
{
	ListCell *cell;

	for (const PlannerInfo *level = root; level != NULL; level = level->parent_root)
		foreach(cell, query_permissions(level->parse))
			if (!is_granted(lfirst(cell)))
			{
				/*
				 * This plan is made without opening the table, so another role must not reuse it.
				 */
				root->glob->dependsOnRole = true;
				return false;
			}
	return true;
}

/*
 * PostgreSQL puts the conditions of a policy, or of a security barrier view that is being updated,
 * on the topmost parent's range table entry.
 */
static bool
has_security_conditions(const PlannerInfo *root, Index index)
{
	const AppendRelInfo *link =
		root->append_rel_array != NULL ? root->append_rel_array[index] : NULL;

	return planner_rt_fetch(index, root)->securityQuals != NIL ||
		   (link != NULL && has_security_conditions(root, link->parent_relid));
}

/* A subquery is not told which entry it was made from, so any barrier around it has to count. */
bool
scan_is_behind_barrier(const PlannerInfo *root, const RelOptInfo *relation)
{
	ListCell *cell;

	for (const PlannerInfo *level = root->parent_root; level != NULL; level = level->parent_root)
		foreach(cell, level->parse->rtable)
			if (lfirst_node(RangeTblEntry, cell)->security_barrier)
				return true;
	return has_security_conditions(root, relation->relid);
}

bool
may_read_every_row(Oid relation)
{
	return pg_class_aclcheck(relation, GetUserId(), ACL_SELECT) == ACLCHECK_OK;
}

/* The setting is looked up by name, because older minor releases lack its C variable. */
void
require_foreign_tables_unrestricted(void)
{
	const char *kinds = GetConfigOption("restrict_nonsystem_relation_kind", true, false);

	if (kinds != NULL && strstr(asc_tolower(kinds, strlen(kinds)), "foreign-table") != NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("access to non-system foreign table is restricted"));
}
