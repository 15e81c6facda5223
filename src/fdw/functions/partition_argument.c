#include "fdw/functions/partition_argument.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"

#include "fdw/datum/datetime_text.h"
#include "fdw/datum/datum.h"
#include "fdw/datum/types.h"
#include "table/manifest/paths.h"
#include "table/schema/options.h"
#include "table/value/value_parse.h"
#include "table/value/value_text.h"

static const char usage[] =
	"Write it as 'k=v,k2=v2', or as a JSON object such as '{\"k\": \"a,b\", \"k2\": null}'.";

static void fail_argument(const PartitionChoice *choice, const char *cause, const char *hint)
	pg_attribute_noreturn();

static void
fail_argument(const PartitionChoice *choice, const char *cause, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid partition \"%s\": %s", choice->text, cause), errhint("%s", hint));
}

/* Calls a type's input function, and words its complaint as one about the argument. */
static Datum
parse_datum(const PartitionChoice *choice, Oid type, const char *text, const char *hint)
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
		fail_argument(choice, error->message, hint);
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

static void fail_value(const PartitionChoice *choice, const Field *key, const char *cause)
	pg_attribute_noreturn();

static const char *
hint_on_type(const Field *key)
{
	return psprintf("Partition column \"%s\" is of type %s.", key->name, key->type.name);
}

static void
fail_value(const PartitionChoice *choice, const Field *key, const char *cause)
{
	fail_argument(choice, cause, hint_on_type(key));
}

static Value
exact_value(const PartitionChoice *choice, const Field *key, Datum datum)
{
	Value value = value_equal_to(datum, sql_type_of(&key->type).oid, &key->type);

	if (value.is_null)
		fail_value(choice, key, psprintf("column \"%s\" cannot have that value", key->name));
	return value;
}

/* Java's default names of folders count days and milliseconds, and show an instant in UTC. */
static bool
has_legacy_folders(const TableSchema *schema)
{
	return option_boolean(schema, OPTION_PARTITION_LEGACY_NAME);
}

/* With eight digits, a date is yyyyMMdd: as a count it would be past the year 29000. */
static bool
parse_folder_count(const TableSchema *schema, const Field *key, const char *text, int64 *count)
{
	return has_legacy_folders(schema) && parse_integer(text, count) &&
		   (key->type.kind == TYPE_DATE
				? strlen(text) < strlen("yyyyMMdd")
				: key->type.kind == TYPE_TIME && *count >= 0 && *count < MILLIS_PER_DAY);
}

/* Users paste values from folder names, which spell each colon as %3A (PartitionPathUtils). */
static const char *
with_plain_colons(const char *text)
{
	char *plain = string_trim(text);

	for (char *at = plain; (at = strstr(at, "%3A")) != NULL;)
	{
		*at = ':';
		memmove(at + 1, at + strlen("%3A"), strlen(at + strlen("%3A")) + 1);
	}
	return plain;
}

static Value
instant_of_wall_clock(const PartitionChoice *choice, const TableView *view, const Field *key,
					  const char *text, Value wall_clock)
{
	const DataType *type = &key->type;
	TimeZone *zone = view->table->catalog.writer_zone;
	int128 nanos =
		value_number(type->layout, &wall_clock) * power_of_ten(NANO_DIGITS - type->scale);
	int128 instant = instant_of_wall_clock_nanos(zone, nanos);
	Value value;

	if (!zone_shows_once(zone, (int64) floor_divide(nanos, NANOS_PER_MILLI)))
		fail_value(choice, key,
				   psprintf("the clocks of %s skip or repeat \"%s\": add its offset",
							zone_name(zone), text));
	if (instant != nanos && has_legacy_folders(view->schema) &&
		bytes_equal(bytes_of_string(text), value_text(&wall_clock, type, TEXT_INTERNAL, NULL)))
		fail_value(
			choice, key,
			psprintf("\"%s\" could be in %s, or in UTC as a folder's name is: add its offset, or Z",
					 text, zone_name(zone)));
	if (!timestamp_value(instant, type, &value))
		fail_value(choice, key, psprintf("column \"%s\" cannot have that value", key->name));
	return value;
}

static Value
parse_temporal(const PartitionChoice *choice, const TableView *view, const Field *key,
			   const char *text)
{
	int64 nanos = 0;
	int64 count;
	DateTimeReading reading;
	Value value;

	text = with_plain_colons(text);
	reading = read_datetime(type_has_nanos(&key->type) ? take_nanos(text, &nanos) : text,
							sql_type_of(&key->type).oid);
	if (parse_folder_count(view->schema, key, text, &count))
	{
		if (reading.problem == NULL &&
			value_equal_to(reading.datum, sql_type_of(&key->type).oid, &key->type).integer != count)
			fail_value(choice, key,
					   psprintf("\"%s\" could be the number in a folder's name, or %s", text,
								key->type.kind == TYPE_DATE
									? "a short date: write it as 2024-01-02"
									: "a time without colons: write it as 03:04:05"));
		return (Value){.integer = count};
	}
	if (reading.problem != NULL)
		fail_value(choice, key, reading.problem);
	value = exact_value(choice, key, reading.datum);
	if (nanos != 0)
		value.wide += nanos;
	return reading.lacks_zone ? instant_of_wall_clock(choice, view, key, text, value) : value;
}

static Value
parse_value(const PartitionChoice *choice, const TableView *view, const Field *key,
			const char *text)
{
	if (text == NULL)
		return NULL_VALUE;
	if (key->type.kind == TYPE_DATE || key->type.kind == TYPE_TIME || type_is_timestamp(&key->type))
		return parse_temporal(choice, view, key, text);
	return exact_value(choice, key,
					   parse_datum(choice, sql_type_of(&key->type).oid, text, hint_on_type(key)));
}

static int
claim_key(PartitionChoice *choice, const TableSchema *schema, const char *name)
{
	StringArray names = {0};
	const char *match;
	int key;

	array_each(field, schema->partition_keys)
		array_push(names, field->name);
	match = match_name(names, name);
	if (match == NULL)
		fail_argument(choice,
					  psprintf("Paimon table \"%s\" has no partition column \"%s\"",
							   schema->origin->table, name),
					  names.count > 0 ? psprintf("Its partition columns are: %s.",
												 fields_describe(schema->partition_keys))
									  : "The table is not partitioned. Leave the argument out.");
	key = string_array_find(names, match);
	if (choice->given[key])
		fail_argument(choice, psprintf("column \"%s\" is given twice", match), usage);
	choice->given[key] = true;
	choice->given_count++;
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
parse_pairs(PartitionChoice *choice, const TableSchema *schema)
{
	StringArray pairs = string_split(choice->text, ',');

	array_each(pair, pairs)
	{
		const char *equals = strchr(pair, '=');
		const char *text;
		const Field *field;
		int key;

		if (equals == NULL)
			fail_argument(choice, psprintf("\"%s\" is not of the form column=value", pair), usage);
		key = claim_key(choice, schema, without_quotes(string_trim(pnstrdup(pair, equals - pair))));
		field = schema->partition_keys.items[key];
		text = without_quotes(string_trim(equals + 1));
		choice->may_lack_commas |= strchr(text, '=') != NULL;
		if (strcmp(text, default_partition_name(schema)) != 0)
			choice->values[key] = text;
		else if (field->type.layout == LAYOUT_BYTES)
			fail_argument(
				choice, psprintf("\"%s\" could mean NULL, a blank string, or that very text", text),
				usage);
	}
}

static const char *
scalar_text(const PartitionChoice *choice, const JsonbValue *value)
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
			fail_argument(choice, "a value is an array or an object", usage);
	}
}

static void
parse_object(PartitionChoice *choice, const TableSchema *schema, Jsonb *object)
{
	JsonbIterator *iterator = JsonbIteratorInit(&object->root);
	JsonbIteratorToken token;
	JsonbValue item;
	int key = 0;

	if (!JB_ROOT_IS_OBJECT(object))
		fail_argument(choice, "it is not a JSON object", usage);
	while ((token = JsonbIteratorNext(&iterator, &item, true)) != WJB_DONE)
	{
		if (token == WJB_KEY)
			key = claim_key(choice, schema, scalar_text(choice, &item));
		else if (token == WJB_VALUE)
			choice->values[key] = item.type == jbvNull ? NULL : scalar_text(choice, &item);
	}
}

const PartitionChoice *
partition_argument(FunctionCallInfo fcinfo, int number, const TableSchema *schema)
{
	PartitionChoice *choice = palloc0(sizeof(PartitionChoice));
	Datum argument = fcinfo->args[number].value;
	bool is_jsonb = get_fn_expr_argtype(fcinfo->flinfo, number) == JSONBOID;

	/*
	 * The jsonb forms have no default, so NULL is likely a subquery that found nothing. It must not
	 * mean "all partitions".
	 */
	if (fcinfo->args[number].isnull && is_jsonb)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"partition\" must not be null"),
				errhint("To choose every partition, leave the argument out."));
	if (fcinfo->args[number].isnull)
		return NULL;
	choice->text = is_jsonb ? DatumGetCString(DirectFunctionCall1(jsonb_out, argument))
							: string_trim(TextDatumGetCString(argument));
	choice->given = palloc0(schema->partition_keys.count * sizeof(bool));
	choice->values = palloc0(schema->partition_keys.count * sizeof(char *));
	if (is_jsonb || choice->text[0] == '{')
		parse_object(choice, schema,
					 DatumGetJsonbP(is_jsonb ? argument
											 : parse_datum(choice, JSONBOID, choice->text, usage)));
	else
		parse_pairs(choice, schema);
	if (choice->given_count == 0)
		fail_argument(choice, "it is empty",
					  schema->partition_keys.count > 0
						  ? usage
						  : "The table is not partitioned. Leave the argument out.");
	return choice;
}

int
errhint_on_partition(const PartitionChoice *choice, const char *hint)
{
	return errhint("%s", choice->may_lack_commas
							 ? "Separate the columns by commas, as in 'k=v,k2=v2'."
							 : hint);
}

static bool
spec_matches(const PartitionChoice *choice, const Value *values, FieldArray keys,
			 const PartitionState *partition)
{
	for (int key = 0; key < keys.count; key++)
		if (choice->given[key] &&
			value_compare(keys.items[key]->type.layout, &values[key], &partition->values[key]) != 0)
			return false;
	return true;
}

PartitionArray
find_partitions(const TableView *view, const PartitionChoice *choice)
{
	FieldArray keys = view->schema->partition_keys;
	Filter *filter = filter_junction(FILTER_AND);
	PartitionQuery query = {.filter = choice != NULL ? filter : NULL, .columns = keys};
	Value *values = palloc(keys.count * sizeof(Value));
	PartitionArray candidates;
	PartitionArray matches = {0};

	for (int key = 0; choice != NULL && key < keys.count; key++)
	{
		if (!choice->given[key])
			continue;
		values[key] = parse_value(choice, view, keys.items[key], choice->values[key]);
		filter_add(filter, values[key].is_null ? filter_null_test(key, true)
											   : filter_compare(key, keys.items[key]->type.layout,
																COMPARE_EQUAL, values[key]));
	}
	candidates = partitions_with_files(view->schema, view_partitions(view, &query));
	array_each(partition, candidates)
		if (choice == NULL || spec_matches(choice, values, keys, partition))
			array_push(matches, partition);
	return matches;
}

PartitionArray
require_partitions(const TableView *view, const PartitionChoice *choice)
{
	PartitionArray partitions = find_partitions(view, choice);

	if (choice != NULL && partitions.count == 0)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("Paimon table \"%s\" has no partition \"%s\"", view->table->name, choice->text),
			errhint_on_partition(
				choice,
				"paimon.partitions() lists the partitions, in a form that can be passed back."));
	return partitions;
}
