#include "fdw/functions/options_argument.h"

#include "utils/jsonb.h"

static const char *
value_text(const char *key, const JsonbValue *value)
{
	switch (value->type)
	{
		case jbvNull:
			return NULL;
		case jbvString:
			return pnstrdup(value->val.string.val, value->val.string.len);
		case jbvBool:
			return value->val.boolean ? "true" : "false";
		case jbvNumeric:
			return DatumGetCString(
				DirectFunctionCall1(numeric_out, NumericGetDatum(value->val.numeric)));
		default:
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("option \"%s\" must be a string, a number, a boolean or null", key),
					errhint("Write a list as one string, such as \"a,b\"."));
	}
}

OptionChangeArray
options_from_jsonb(Datum object)
{
	Jsonb *jsonb = DatumGetJsonbP(object);
	OptionChangeArray changes = {0};
	JsonbIterator *iterator;
	JsonbIteratorToken token;
	JsonbValue value;
	const char *key = NULL;

	if (!JB_ROOT_IS_OBJECT(jsonb))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"options\" must be a JSON object"),
				errhint("An example is '{\"bucket\": 4}'."));
	iterator = JsonbIteratorInit(&jsonb->root);
	while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
	{
		if (token == WJB_KEY)
			key = pnstrdup(value.val.string.val, value.val.string.len);
		else if (token == WJB_VALUE)
			array_push(changes, (OptionChange){key, value_text(key, &value)});
	}
	return changes;
}
