#include "fdw/functions/column_list.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "parser/parse_type.h"
#include "parser/parser.h"
#include "utils/lsyscache.h"

#include "fdw/common/error_callbacks.h"
#include "fdw/datum/types.h"

#define MAX_TIME_DIGITS 3
#define DEFAULT_TIMESTAMP_DIGITS 6

static const struct
{
	Oid oid;
	const char *name;
} plain_types[] = {
	{BOOLOID, "BOOLEAN"}, {INT2OID, "SMALLINT"}, {INT4OID, "INT"},		{INT8OID, "BIGINT"},
	{FLOAT4OID, "FLOAT"}, {FLOAT8OID, "DOUBLE"}, {TEXTOID, "STRING"},	{VARCHAROID, "STRING"},
	{BYTEAOID, "BYTES"},  {DATEOID, "DATE"},	 {JSONBOID, "VARIANT"},
};

static void fail_clause(const char *clause) pg_attribute_noreturn();
static void fail_type(const char *column, SqlType type, const char *hint) pg_attribute_noreturn();

static void
fail_clause(const char *clause)
{
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("%s is not supported in the columns of a Paimon table", clause),
			errhint("A column has a name and a type, and may be NOT NULL or in the PRIMARY KEY."));
}

static void
fail_type(const char *column, SqlType type, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("type %s of column \"%s\" is not supported in a Paimon table",
				   sql_type_name(type), column),
			errhint("%s", hint));
}

static const char *
decimal_type(const char *column, SqlType type)
{
	int precision = (type.modifier - VARHDRSZ) >> 16;

	/* A negative scale reads as a large one. */
	int scale = (type.modifier - VARHDRSZ) & 0xFFFF;

	if (type.modifier < 0 || precision > MAX_DECIMAL_DIGITS || scale > precision)
		fail_type(
			column, type,
			"Give a precision of at most 38 and a scale from 0 to the precision, as in numeric(18, 2).");
	return psprintf("DECIMAL(%d, %d)", precision, scale);
}

static const char *
paimon_type(const char *column, SqlType type)
{
	bool is_modified = type.modifier >= 0;

	if (type.oid == NUMERICOID)
		return decimal_type(column, type);
	if ((type.oid == VARCHAROID || type.oid == BPCHAROID) && is_modified)
		return psprintf("%s(%d)", type.oid == VARCHAROID ? "VARCHAR" : "CHAR",
						type.modifier - VARHDRSZ);
	if (type.oid == TIMEOID && type.modifier > MAX_TIME_DIGITS)
		fail_type(column, type, "Paimon keeps a time of day in milliseconds. Use time(3).");
	if (type.oid == TIMEOID)
		return psprintf("TIME(%d)", is_modified ? type.modifier : MAX_TIME_DIGITS);
	if (type.oid == TIMESTAMPOID || type.oid == TIMESTAMPTZOID)
		return psprintf("TIMESTAMP(%d)%s", is_modified ? type.modifier : DEFAULT_TIMESTAMP_DIGITS,
						type.oid == TIMESTAMPTZOID ? " WITH LOCAL TIME ZONE" : "");
	for (size_t i = 0; i < lengthof(plain_types); i++)
		if (plain_types[i].oid == type.oid)
			return plain_types[i].name;
	fail_type(
		column, type,
		"The types are boolean, smallint, integer, bigint, real, double precision, numeric(p, s), text, varchar(n), char(n), bytea, date, time, timestamp, timestamptz, arrays of those, and jsonb.");
}

static const char *
constraint_keyword(ConstrType type)
{
	switch (type)
	{
		case CONSTR_DEFAULT:
			return "DEFAULT";
		case CONSTR_IDENTITY:
		case CONSTR_GENERATED:
			return "GENERATED";
		case CONSTR_CHECK:
			return "CHECK";
		case CONSTR_UNIQUE:
			return "UNIQUE";
		case CONSTR_EXCLUSION:
			return "EXCLUDE";
		case CONSTR_FOREIGN:
			return "REFERENCES";
		default:
			return "DEFERRABLE or INITIALLY";
	}
}

static void
add_primary_key(TableDefinition *definition, const Constraint *constraint, List *names)
{
	ListCell *cell;

	if (constraint->contype != CONSTR_PRIMARY)
		fail_clause(constraint_keyword(constraint->contype));
	if (constraint->deferrable)
		fail_clause("DEFERRABLE");
	if (constraint->including != NIL || constraint->options != NIL ||
		constraint->indexname != NULL || constraint->indexspace != NULL)
		fail_clause("PRIMARY KEY with INCLUDE, WITH or USING INDEX");
	if (definition->primary_key.count > 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_TABLE_DEFINITION),
				errmsg("multiple primary keys for a Paimon table are not allowed"),
				errhint("Give the key once, in \"columns\" or in \"primary_key\"."));
	foreach(cell, names)
		array_push(definition->primary_key, strVal(lfirst(cell)));
}

static void
add_column(TableDefinition *definition, const ColumnDef *parsed)
{
	ColumnDefinition column = {parsed->colname};
	bool says_null = false;
	SqlType type;
	ListCell *cell;

	if (parsed->collClause != NULL)
		fail_clause("COLLATE");
	if (parsed->compression != NULL)
		fail_clause("COMPRESSION");
	if (parsed->fdwoptions != NIL)
		fail_clause("OPTIONS");
	if (parsed->typeName->setof)
		fail_clause("SETOF");
	if (key_is_among(TypeNameToString(parsed->typeName),
					 "smallserial serial bigserial serial2 serial4 serial8"))
		fail_clause(TypeNameToString(parsed->typeName));
	if (!OidIsValid(LookupTypeNameOid(NULL, parsed->typeName, true)))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("type \"%s\" does not exist", TypeNameToString(parsed->typeName)),
				errhint("Use PostgreSQL's types, such as text for Paimon's STRING."));
	typenameTypeIdAndMod(NULL, parsed->typeName, &type.oid, &type.modifier);
	if (list_length(parsed->typeName->arrayBounds) > 1 || type.oid == JSONBARRAYOID)
		fail_type(column.name, type, "An array has one dimension, of scalars. Use jsonb.");
	column.is_array = OidIsValid(get_element_type(type.oid)) &&
					  get_array_type(get_element_type(type.oid)) == type.oid;
	column.type = paimon_type(
		column.name, column.is_array ? (SqlType){get_element_type(type.oid), type.modifier} : type);

	foreach(cell, parsed->constraints)
	{
		const Constraint *constraint = lfirst_node(Constraint, cell);

		if (constraint->contype == CONSTR_NULL)
			says_null = true;
		else if (constraint->contype == CONSTR_NOTNULL)
			column.not_null = true;
		else
			add_primary_key(definition, constraint, list_make1(makeString(parsed->colname)));
	}
	if (says_null && column.not_null)
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
				errmsg("conflicting NULL/NOT NULL declarations for column \"%s\"", column.name));
	array_push(definition->columns, column);
}

static bool
has_only_elements(const CreateStmt *statement)
{
	return statement->inhRelations == NIL && statement->partspec == NULL &&
		   statement->options == NIL && statement->oncommit == ONCOMMIT_NOOP &&
		   statement->tablespacename == NULL && statement->accessMethod == NULL;
}

static List *
parse_elements(const char *text)
{
	/* The line break ends a comment, which would otherwise hide the parenthesis. */
	char *sql = psprintf("CREATE TABLE t (%s\n)", text);
	ErrorContextCallback callback = {error_context_stack, locate_error, sql};
	List *statements;
	Node *statement;

	error_context_stack = &callback;
	statements = raw_parser(sql, RAW_PARSE_DEFAULT);
	error_context_stack = callback.previous;
	statement = linitial_node(RawStmt, statements)->stmt;
	if (list_length(statements) != 1 || !IsA(statement, CreateStmt) ||
		!has_only_elements((CreateStmt *) statement))
		ereport(
			ERROR, errcode(ERRCODE_SYNTAX_ERROR),
			errmsg("argument \"columns\" must be a list of column definitions and nothing else"));
	return ((CreateStmt *) statement)->tableElts;
}

void
parse_column_list(const char *text, TableDefinition *definition)
{
	List *elements = parse_elements(text);
	ListCell *cell;

	foreach(cell, elements)
	{
		Node *element = lfirst(cell);

		if (IsA(element, ColumnDef))
			add_column(definition, (ColumnDef *) element);
		else if (IsA(element, Constraint))
			add_primary_key(definition, (Constraint *) element, ((Constraint *) element)->keys);
		else
			fail_clause("LIKE");
	}
	if (definition->columns.count == 0 || definition->columns.count > MaxHeapAttributeNumber)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"columns\" must define from 1 to %d columns",
					   MaxHeapAttributeNumber));
}
