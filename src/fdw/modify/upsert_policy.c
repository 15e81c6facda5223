#include "fdw/modify/upsert_policy.h"

#include "access/table.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteHandler.h"
#include "rewrite/rowsecurity.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

#include "fdw/common/compat.h"
#include "fdw/foreign/privileges.h"

#define PARENT_INDEX 1

/* For a SELECT, what a row must pass to be seen. For the other commands, to be written. */
static List *
policy_conditions(Relation parent, Oid user, CmdType command)
{
	ParseState *parser = make_parsestate(NULL);
	RangeTblEntry *entry =
		addRangeTableEntryForRelation(parser, parent, AccessShareLock, NULL, false, false)->p_rte;
	Query *query = makeNode(Query);
	List *filters, *checks;
	List *conditions = NIL;
	bool has_policies, has_subqueries;
	ListCell *cell;

	query->commandType = command;
	query->resultRelation = command == CMD_SELECT ? 0 : PARENT_INDEX;
	query->rtable = parser->p_rtable;
	adopt_permissions(query, parser);
	entry_permissions(query, entry)->checkAsUser = user;
	entry_permissions(query, entry)->requiredPerms = 0;
	get_row_security_policies(query, entry, PARENT_INDEX, &filters, &checks, &has_policies,
							  &has_subqueries);
	foreach(cell, checks)
		conditions = lappend(conditions, lfirst_node(WithCheckOption, cell)->qual);
	return command == CMD_SELECT ? filters : conditions;
}

static bool
reads_only_keys(Node *condition, Relation parent, Relation partition, const Binding *binding,
				const TableSchema *schema)
{
	ListCell *cell;

	/* Unlike pull_var_clause(), this looks inside subqueries. */
	foreach(cell, pull_vars_of_level(condition, 0))
	{
		AttrNumber column = lfirst_node(Var, cell)->varattno;

		if (column <= 0)
			return false;
		column = get_attnum(RelationGetRelid(partition),
							get_attname(RelationGetRelid(parent), column, false));
		if (!column_is_stored(partition, column) ||
			fields_find(schema->primary_keys, bind_field(binding, schema, partition, column)->id) <
				0)
			return false;
	}
	return true;
}

static bool
is_true(Node *condition)
{
	const Const *constant = (const Const *) eval_const_expressions(NULL, condition);

	return IsA(constant, Const) && !constant->constisnull && DatumGetBool(constant->constvalue);
}

void
require_upserts_within_policies(const ModifyTableState *state, ResultRelInfo *target,
								const Binding *binding, const TableSchema *schema)
{
	Oid user = ExecGetResultRelCheckAsUser(target, state->ps.state);
	Relation parent;
	List *checks;
	ListCell *cell;

	if (target->ri_RootResultRelInfo == NULL || !schema_has_primary_key(schema) ||
		schema->engine == ENGINE_FIRST_ROW)
		return;
	parent = target->ri_RootResultRelInfo->ri_RelationDesc;
	if (check_enable_rls(RelationGetRelid(parent), user, true) != RLS_ENABLED)
		return;
	checks = policy_conditions(parent, user, state->operation);
	foreach(cell, policy_conditions(parent, user, CMD_SELECT))
		if (!is_true(lfirst(cell)) &&
			!(list_member(checks, lfirst(cell)) &&
			  reads_only_keys(lfirst(cell), parent, target->ri_RelationDesc, binding, schema)))
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg(
					"cannot insert into Paimon table \"%s\" under the row-level security of \"%s\"",
					binding->table->name, RelationGetRelationName(parent)),
				errdetail(
					"A new row would be merged with a hidden row that has the same primary key."),
				errhint("Use a policy that reads only columns of the primary key, and has the same "
						"condition for USING and WITH CHECK."));
}

/* Could a row that the barrier hides come into sight if its other columns changed? */
static bool
hides_by_values(Relation view, Relation named, Relation table, const Binding *binding,
				const TableSchema *schema)
{
	const Query *query = get_view_query(view);
	const List *from = query->jointree->fromlist;
	const RangeTblEntry *base;

	if (!RelationIsSecurityView(view) || list_length(from) != 1 ||
		!IsA(linitial(from), RangeTblRef))
		return false;
	base = rt_fetch(linitial_node(RangeTblRef, from)->rtindex, query->rtable);
	if (base->relid != RelationGetRelid(named))
		return base->relkind == RELKIND_VIEW;
	return !reads_only_keys(query->jointree->quals, named, table, binding, schema);
}

/* The views that a statement writes through stay in its range table, for their grants' sake. */
void
require_merges_within_barriers(const EState *estate, const ResultRelInfo *target,
							   const Binding *binding, const TableSchema *schema)
{
	const ResultRelInfo *named =
		target->ri_RootResultRelInfo != NULL ? target->ri_RootResultRelInfo : target;
	ListCell *cell;

	if (!schema_has_primary_key(schema) || schema->engine == ENGINE_DEDUPLICATE ||
		schema->engine == ENGINE_FIRST_ROW || may_read_every_row(binding->relation))
		return;
	foreach(cell, executed_permissions(estate))
	{
		const RTEPermissionInfo *needed = lfirst(cell);
		Relation view;

		if ((needed->requiredPerms & (ACL_INSERT | ACL_UPDATE)) == 0 ||
			get_rel_relkind(needed->relid) != RELKIND_VIEW)
			continue;
		view = table_open(needed->relid, AccessShareLock);
		if (hides_by_values(view, named->ri_RelationDesc, target->ri_RelationDesc, binding, schema))
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot insert into Paimon table \"%s\" through the security barrier \"%s\"",
					   binding->table->name, RelationGetRelationName(view)),
				errdetail(
					"A new row would be merged with a hidden row that has the same primary key."),
				errhint(
					"Use a view of the table itself whose condition reads only columns of the primary key."));
		table_close(view, AccessShareLock);
	}
}
