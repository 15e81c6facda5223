#include "fdw/upsert_policy.h"

#include "optimizer/optimizer.h"
#include "rewrite/rowsecurity.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

#include "fdw/compat.h"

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
