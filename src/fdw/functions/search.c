/*
 * PostgreSQL never runs a DELETE in parallel, so the statement is parsed as one and then run as
 * "SELECT paimon.row_set(ctid) FROM relation WHERE predicate".
 */
#include "fdw/functions/search.h"

#include "access/sysattr.h"
#include "access/xact.h"
#include "executor/executor.h"
#include "executor/tstoreReceiver.h"
#include "nodes/makefuncs.h"
#include "parser/analyze.h"
#include "parser/parse_expr.h"
#include "parser/parser.h"
#include "rewrite/rewriteHandler.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "fdw/common/compat.h"
#include "fdw/common/error_callbacks.h"

struct Search
{
	Oid relation;
	const TableSchema *schema;
	const char *text;
	const DeleteStmt *statement;
};

static bool
is_plain_delete(List *statements)
{
	const DeleteStmt *statement = list_length(statements) == 1
									  ? (DeleteStmt *) linitial_node(RawStmt, statements)->stmt
									  : NULL;

	return statement != NULL && statement->returningClause == NULL &&
		   !IsA(statement->whereClause, CurrentOfExpr);
}

Search *
search_parse(Oid relation, const TableSchema *schema, const char *predicate)
{
	Search *search = palloc(sizeof(Search));
	const char *name = quote_qualified_identifier(get_namespace_name(get_rel_namespace(relation)),
												  get_rel_name(relation));
	char *text = psprintf("DELETE FROM ONLY %s WHERE %s", name, predicate);
	ErrorContextCallback callback = {error_context_stack, locate_error, text};
	List *statements;

	if (*string_trim(predicate) == '\0')
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the predicate must not be blank"),
				errhint("To delete every row, pass 'true'."));
	error_context_stack = &callback;
	statements = raw_parser(text, RAW_PARSE_DEFAULT);
	error_context_stack = callback.previous;
	if (!is_plain_delete(statements))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("the predicate must be one condition and nothing more"),
			errhint(
				"Pass only what would follow WHERE. Statements that prepare for it go in source_sql."));
	*search =
		(Search){relation, schema, text, (DeleteStmt *) linitial_node(RawStmt, statements)->stmt};
	return search;
}

const char *
search_text(const Search *search)
{
	return search->text;
}

static Node *
call_on_ctid(const Search *search, const char *function, int location)
{
	ColumnRef *ctid = makeNode(ColumnRef);

	ctid->fields = list_make2(makeString(search->statement->relation->relname), makeString("ctid"));
	ctid->location = location;
	return (Node *) makeFuncCall(list_make2(makeString("paimon"), makeString(pstrdup(function))),
								 list_make1(ctid), COERCE_EXPLICIT_CALL, location);
}

/* Lets the predicate name _ROW_ID although the foreign table has no such column. */
static Node *
resolve_row_id(ParseState *parser, ColumnRef *reference, Node *found)
{
	const Search *search = parser->p_ref_hook_state;
	List *names = reference->fields;

	if (found != NULL || !IsA(llast(names), String) ||
		pg_strcasecmp(strVal(llast(names)), row_id_field.name) != 0 ||
		(list_length(names) > 1 && strcmp(strVal(list_nth(names, list_length(names) - 2)),
										  search->statement->relation->relname) != 0))
		return NULL;
	if (!search->schema->data_evolution)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"cannot use _ROW_ID here: Paimon table \"%s\" lacks the option \"data-evolution.enabled\"",
				search->schema->origin->table),
			errhint("If it has row tracking, delete from its $row_tracking table."));
	return transformExpr(parser, call_on_ctid(search, "row_id", reference->location),
						 parser->p_expr_kind);
}

static void
install_hooks(ParseState *parser, void *search)
{
	parser->p_post_columnref_hook = resolve_row_id;
	parser->p_ref_hook_state = search;
}

/* As in a DELETE, SELECT is needed only on the columns that the predicate reads. */
static void
exempt_ctid(Query *query)
{
	RTEPermissionInfo *needed =
		entry_permissions(query, linitial_node(RangeTblEntry, query->rtable));

	needed->selectedCols = bms_del_member(
		needed->selectedCols, SelfItemPointerAttributeNumber - FirstLowInvalidHeapAttributeNumber);
	if (bms_is_empty(needed->selectedCols))
		needed->requiredPerms = 0;
}

static Query *
analyze_search(Search *search)
{
	SelectStmt *select = makeNode(SelectStmt);
	ResTarget *target = makeNode(ResTarget);
	RawStmt *raw = makeNode(RawStmt);
	RangeTblEntry *entry;
	Query *query;

	target->val = call_on_ctid(search, "row_set", -1);
	target->location = -1;
	select->targetList = list_make1(target);
	select->fromClause = list_make1(search->statement->relation);
	select->whereClause = search->statement->whereClause;
	raw->stmt = (Node *) select;
	query = parse_analyze_withcb(raw, search->text, install_hooks, search, NULL);

	entry = linitial(query->rtable);
	if (entry->relid != search->relation)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("\"%s\" no longer names the table to delete from",
					   search->statement->relation->relname));
	query = linitial(QueryRewrite(query));
	exempt_ctid(query);
	return query;
}

static void
collect_result(Tuplestorestate *result, TupleDesc descriptor, const Origin *origin, Bitmap *rows)
{
	TupleTableSlot *slot = MakeSingleTupleTableSlot(descriptor, &TTSOpsMinimalTuple);
	bool is_null = true;
	Datum datum =
		tuplestore_gettupleslot(result, true, false, slot) ? slot_getattr(slot, 1, &is_null) : 0;

	if (!is_null)
	{
		const bytea *serialized = DatumGetByteaPP(datum);
		Cursor cursor =
			cursor_over(bytes_of(VARDATA_ANY(serialized), VARSIZE_ANY_EXHDR(serialized)), origin);

		bitmap_unite(rows, bitmap_restore(&cursor));
	}
	ExecDropSingleTupleTableSlot(slot);
}

void
search_run(Search *search, Bitmap *rows)
{
	ErrorContextCallback callback = {error_context_stack, locate_error,
									 unconstify(char *, search->text)};
	Tuplestorestate *result = tuplestore_begin_heap(false, false, MAX_KILOBYTES);
	DestReceiver *receiver = CreateDestReceiver(DestTuplestore);
	QueryDesc *query;
	PlannedStmt *plan;

	SetTuplestoreDestReceiverParams(receiver, result, CurrentMemoryContext, false, NULL, NULL);
	CommandCounterIncrement();
	PushActiveSnapshot(GetTransactionSnapshot());
	error_context_stack = &callback;
	plan = pg_plan_query(analyze_search(search), search->text, CURSOR_OPT_PARALLEL_OK, NULL);
	error_context_stack = callback.previous;
	drop_waived_permissions(plan, linitial(plan->rtable));

	query = CreateQueryDesc(plan, search->text, GetActiveSnapshot(), InvalidSnapshot, receiver,
							NULL, NULL, 0);
	ExecutorStart(query, 0);
	ExecutorRun(query, ForwardScanDirection, 0);
	ExecutorFinish(query);
	collect_result(result, query->tupDesc, search->schema->origin, rows);
	ExecutorEnd(query);
	FreeQueryDesc(query);
	PopActiveSnapshot();
	tuplestore_end(result);
}
