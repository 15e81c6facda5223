#include "fdw/partition_argument.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"

#include "fdw/datum.h"
#include "fdw/types.h"
#include "table/paths.h"
#include "table/value_text.h"

static const char usage[] =
	"Write it as 'k=v,k2=v2', or as a JSON object such as '{\"k\": \"a,b\", \"k2\": null}'.";

static void fail_argument(const PartitionChoice *spec, const char *cause, const char *hint)
	pg_attribute_noreturn();

static void
fail_argument(const PartitionChoice *spec, const char *cause, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid partition \"%s\": %s", spec->text, cause), errhint("%s", hint));
}

/* Calls a type's input function, and words its complaint as one about the argument. */
static Datum
parse_datum(const PartitionChoice *spec, Oid type, const char *text, const char *hint)
{
	MemoryContext context = CurrentMemoryContext;
	volatile Datum datum = 0;
	Oid input, parameter;

	getTypeInputInfo(type, &input, &parameter);
	PG_TRY();
	{
		datum = OidInputFunctionCall(input, pstrdup(text), parameter, -1);
	}
	PG_CATCH();
	{
		const ErrorData *error;

		MemoryContextSwitchTo(context);
		if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
			PG_RE_THROW();
		error = CopyErrorData();
		FlushErrorState();
		fail_argument(spec, error->message, hint);
	}
	PG_END_TRY();
	return datum;
}

/* Cuts the fraction out of a timestamp, which PostgreSQL would round to microseconds. */
static const char *
take_nanos(const char *text, int64 *nanos)
{
	const char *colon = strchr(text, ':');
	const char *point = colon != NULL ? strchr(colon, '.') : NULL;
	size_t digits = point != NULL ? strspn(point + 1, "0123456789") : 0;

	for (size_t i = 0; i < NANO_DIGITS; i++)
		*nanos = *nanos * 10 + (i < digits ? point[1 + i] - '0' : 0);
	return point != NULL ? psprintf("%.*s%s", (int) (point - text), text, point + 1 + digits)
						 : text;
}

static Value
parse_value(const PartitionChoice *spec, const Field *key, const char *text)
{
	const char *hint =
		psprintf("Partition column \"%s\" is of type %s.", key->name, key->type.name);
	Oid type = sql_type_of(&key->type).oid;
	int64 nanos = 0;
	Value value;

	if (type_is_cut(&key->type))
		text = take_nanos(text, &nanos);
	value = value_equal_to(parse_datum(spec, type, text, hint), type, &key->type);
	if (value.is_null)
		fail_argument(spec, psprintf("column \"%s\" cannot have that value", key->name), hint);
	if (nanos != 0)
		value.wide += nanos;
	return value;
}

static int
claim_key(PartitionChoice *spec, const TableSchema *schema, const char *name)
{
	StringArray names = {0};
	const char *match;
	int key;

	array_each(field, schema->partition_keys)
		array_push(names, field->name);
	match = match_name(names, name);
	if (match == NULL)
		fail_argument(spec,
					  psprintf("Paimon table \"%s\" has no partition column \"%s\"",
							   schema->origin->table, name),
					  names.count > 0 ? psprintf("Its partition columns are: %s.",
												 fields_describe(schema->partition_keys))
									  : "The table is not partitioned. Leave the argument out.");
	key = string_array_find(names, match);
	if (spec->given[key])
		fail_argument(spec, psprintf("column \"%s\" is given twice", match), usage);
	spec->given[key] = true;
	spec->given_count++;
	return key;
}

static const char *
without_quotes(const char *text)
{
	size_t length = strlen(text);

	return length >= 2 && (text[0] == '\'' || text[0] == '"') && text[length - 1] == text[0]
			   ? pnstrdup(text + 1, length - 2)
			   : text;
}

static void
parse_pairs(PartitionChoice *spec, const TableSchema *schema)
{
	StringArray pairs = string_split(spec->text, ',');

	array_each(pair, pairs)
	{
		const char *equals = strchr(pair, '=');
		const char *text;
		const Field *field;
		int key;

		if (equals == NULL)
			fail_argument(spec, psprintf("\"%s\" is not of the form column=value", pair), usage);
		key = claim_key(spec, schema, without_quotes(string_trim(pnstrdup(pair, equals - pair))));
		field = schema->partition_keys.items[key];
		text = without_quotes(string_trim(equals + 1));
		spec->may_lack_commas |= strchr(text, '=') != NULL;
		if (strcmp(text, default_partition_name(schema)) != 0)
			spec->values[key] = parse_value(spec, field, text);
		else if (field->type.layout != LAYOUT_BYTES)
			spec->values[key] = NULL_VALUE;
		else
			fail_argument(
				spec, psprintf("\"%s\" could mean NULL, a blank string, or that very text", text),
				usage);
	}
}

static const char *
scalar_text(const PartitionChoice *spec, const JsonbValue *value)
{
	switch (value->type)
	{
		case jbvString:
			return pnstrdup(value->val.string.val, value->val.string.len);
		case jbvNumeric:
			return DatumGetCString(
				DirectFunctionCall1(numeric_out, NumericGetDatum(value->val.numeric)));
		case jbvBool:
			return value->val.boolean ? "true" : "false";
		default:
			fail_argument(spec, "a value is an array or an object", usage);
	}
}

static void
parse_object(PartitionChoice *spec, const TableSchema *schema, Jsonb *object)
{
	JsonbIterator *iterator = JsonbIteratorInit(&object->root);
	JsonbIteratorToken token;
	JsonbValue item;
	int key = 0;

	if (!JB_ROOT_IS_OBJECT(object))
		fail_argument(spec, "it is not a JSON object", usage);
	while ((token = JsonbIteratorNext(&iterator, &item, true)) != WJB_DONE)
	{
		if (token == WJB_KEY)
			key = claim_key(spec, schema, scalar_text(spec, &item));
		else if (token == WJB_VALUE)
			spec->values[key] = item.type == jbvNull
									? NULL_VALUE
									: parse_value(spec, schema->partition_keys.items[key],
												  scalar_text(spec, &item));
	}
}

const PartitionChoice *
partition_argument(FunctionCallInfo fcinfo, int number, const TableSchema *schema)
{
	PartitionChoice *spec = palloc0(sizeof(PartitionChoice));
	Datum argument = fcinfo->args[number].value;
	bool is_jsonb = get_fn_expr_argtype(fcinfo->flinfo, number) == JSONBOID;

	/* The jsonb forms have no default, so a null is a lookup that found nothing. */
	if (fcinfo->args[number].isnull && is_jsonb)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"partition\" must not be null"),
				errhint("To choose every partition, leave the argument out."));
	if (fcinfo->args[number].isnull)
		return NULL;
	spec->text = is_jsonb ? DatumGetCString(DirectFunctionCall1(jsonb_out, argument))
						  : string_trim(TextDatumGetCString(argument));
	spec->given = palloc0(schema->partition_keys.count * sizeof(bool));
	spec->values = palloc0(schema->partition_keys.count * sizeof(Value));
	if (is_jsonb || spec->text[0] == '{')
		parse_object(
			spec, schema,
			DatumGetJsonbP(is_jsonb ? argument : parse_datum(spec, JSONBOID, spec->text, usage)));
	else
		parse_pairs(spec, schema);
	if (spec->given_count == 0)
		fail_argument(spec, "it is empty",
					  schema->partition_keys.count > 0
						  ? usage
						  : "The table is not partitioned. Leave the argument out.");
	return spec;
}

int
errhint_on_partition(const PartitionChoice *spec, const char *hint)
{
	return errhint(
		"%s", spec->may_lack_commas ? "Separate the columns by commas, as in 'k=v,k2=v2'." : hint);
}

static bool
spec_matches(const PartitionChoice *spec, FieldArray keys, const PartitionState *partition)
{
	for (int key = 0; key < keys.count; key++)
		if (spec->given[key] && value_compare(keys.items[key]->type.layout, &spec->values[key],
											  &partition->values[key]) != 0)
			return false;
	return true;
}

PartitionArray
find_partitions(const TableView *view, const PartitionChoice *spec)
{
	FieldArray keys = view->schema->partition_keys;
	Filter *filter = filter_junction(FILTER_AND);
	PartitionQuery query = {.filter = spec != NULL ? filter : NULL, .columns = keys};
	PartitionArray candidates;
	PartitionArray matches = {0};

	for (int key = 0; spec != NULL && key < keys.count; key++)
		if (spec->given[key])
			filter_add(filter, spec->values[key].is_null
								   ? filter_null_test(key, true)
								   : filter_compare(key, keys.items[key]->type.layout,
													COMPARE_EQUAL, spec->values[key]));
	candidates = partitions_with_files(view->schema, view_partitions(view, &query));
	array_each(partition, candidates)
		if (spec == NULL || spec_matches(spec, keys, partition))
			array_push(matches, partition);
	return matches;
}

PartitionArray
require_partitions(const TableView *view, const PartitionChoice *spec)
{
	PartitionArray partitions = find_partitions(view, spec);

	if (spec != NULL && partitions.count == 0)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("Paimon table \"%s\" has no partition \"%s\"", view->table->name, spec->text),
			errhint_on_partition(
				spec,
				"paimon.partitions() lists the partitions, in a form that can be passed back."));
	return partitions;
}
