/*
 * A nested value is spelled [1, 2] or ARRAY(1, 2), {a -> 1} or MAP(a, 1), {1, a} or STRUCT(1, a).
 * That is neither SQL nor JSON: double quotes and backslashes protect an item, and single quotes
 * are ordinary characters. This follows StringToArrayCastRule and its siblings in Java 2.1. Before
 * that, quotes and backslashes were mostly kept.
 */
#include "table/value/default_value.h"

#include "table/value/cast.h"
#include "vector/nested.h"

#define BLANKS " \t\n\r\f\v"

/* A place in a list, and what the text before it has opened. */
typedef struct Lexer
{
	const char *at;
	int depth;
	bool is_quoted;
	bool is_escaped;
} Lexer;

static bool parse_value(const char *text, const DataType *type, TimeZone *zone, Value *value);

/* The rest of a text that begins and ends with these characters, or NULL. */
static const char *
inside(const char *text, char first, char last)
{
	size_t size = strlen(text);

	return size >= 2 && text[0] == first && text[size - 1] == last ? pnstrdup(text + 1, size - 2)
																   : NULL;
}

static const char *
arguments_of(const char *text, const char *function)
{
	return pg_strncasecmp(text, function, strlen(function)) == 0
			   ? inside(string_trim(text + strlen(function)), '(', ')')
			   : NULL;
}

/* Moves past one character. */
static void
lexer_advance(Lexer *lexer)
{
	char character = *lexer->at++;

	if (lexer->is_escaped)
		lexer->is_escaped = false;
	else if (character == '\\')
		lexer->is_escaped = true;
	else if (character == '"')
		lexer->is_quoted = !lexer->is_quoted;
	else if (!lexer->is_quoted && strchr("[{(", character) != NULL)
		lexer->depth++;
	else if (!lexer->is_quoted && strchr("]})", character) != NULL && lexer->depth > 0)
		lexer->depth--;
}

/* Takes the text up to a separator outside brackets and quotes. Without one, *rest becomes NULL. */
static const char *
take_piece(const char **rest, const char *separator)
{
	const char *start = *rest;
	Lexer lexer = {start};

	while (*lexer.at != '\0' && (lexer.depth > 0 || lexer.is_quoted || lexer.is_escaped ||
								 !string_starts_with(lexer.at, separator)))
		lexer_advance(&lexer);
	*rest = *lexer.at != '\0' ? lexer.at + strlen(separator) : NULL;
	return pnstrdup(start, lexer.at - start);
}

/*
 * Adds the piece without its blanks, quotes and backslashes, or NULL for a bare null. Inside
 * brackets they stay, for the next level. A blank piece adds nothing.
 */
static void
add_item(StringArray *items, const char *piece)
{
	StringInfo item = makeStringInfo();
	bool is_literal = false;
	int end = 0;

	for (Lexer lexer = {piece}; *lexer.at != '\0'; lexer_advance(&lexer))
	{
		bool is_blank = !lexer.is_quoted && !lexer.is_escaped && strchr(BLANKS, *lexer.at) != NULL;

		if (lexer.depth == 0 && !lexer.is_escaped && (*lexer.at == '\\' || *lexer.at == '"'))
			is_literal = true;
		else if (!is_blank || end > 0)
		{
			appendStringInfoChar(item, *lexer.at);
			end = is_blank ? end : item->len;
		}
	}
	item->data[end] = '\0';
	if (is_literal || end > 0)
		array_push(*items, is_literal || strcmp(item->data, "null") != 0 ? item->data : NULL);
}

/* Keys and values in turn. */
static bool
split_entries(const char *list, StringArray *items)
{
	while (list != NULL)
	{
		const char *entry = string_trim(take_piece(&list, ","));
		int count = items->count;

		if (*entry == '\0')
			continue;
		add_item(items, string_trim(take_piece(&entry, "->")));
		if (entry != NULL)
			add_item(items, string_trim(entry));
		if (items->count != count + 2)
			return false;
	}
	return true;
}

/* The texts of the value's items, in the order of vector/nested.h. */
static bool
split_nested(const char *text, const DataType *type, StringArray *items)
{
	TypeKind kind = type->kind;
	const char *bracketed = kind == TYPE_ARRAY ? inside(text, '[', ']') : inside(text, '{', '}');
	const char *list = bracketed != NULL ? bracketed
										 : arguments_of(text, kind == TYPE_ARRAY ? "ARRAY"
															  : kind == TYPE_MAP ? "MAP"
																				 : "STRUCT");

	if (list == NULL)
		return false;
	if (kind == TYPE_MAP && bracketed != NULL)
		return split_entries(list, items);
	for (const char *rest = string_trim(list); rest != NULL;)
		add_item(items, take_piece(&rest, ","));
	if (kind != TYPE_ROW)
		return items->count % type->members.count == 0;
	while (*string_trim(list) == '\0' && items->count < type->members.count)
		array_push(*items, NULL);
	return items->count == type->members.count;
}

/* Of a map's entries with one key, the last counts. Returns how many items are left. */
static int
drop_superseded(Layout key_layout, Value *items, int count)
{
	Map *places = map_create();
	int kept = 0;

	for (int i = 0; i < count; i += 2)
	{
		StringInfo key = makeStringInfo();
		Value *place;

		CHECK_FOR_INTERRUPTS();
		nested_append(key, key_layout, &items[i]);
		place = map_get(places, bytes_of_buffer(key));
		if (place == NULL)
		{
			place = &items[kept];
			kept += 2;
			map_put(places, bytes_of_buffer(key), place);
		}
		place[0] = items[i];
		place[1] = items[i + 1];
	}
	return kept;
}

static bool
parse_nested(const char *text, const DataType *type, TimeZone *zone, Value *value)
{
	int width = type->members.count;
	StringInfo out = makeStringInfo();
	StringArray texts = {0};
	Value *items;
	int count;

	*value = NULL_VALUE;
	if (type->kind == TYPE_MAP && pg_strcasecmp(text, "null") == 0)
		return true;
	if (width == 0 || !split_nested(text, type, &texts))
		return false;
	items = palloc(texts.count * sizeof(Value));
	for (int i = 0; i < texts.count; i++)
	{
		const DataType *member = type->members.items[i % width].type;
		bool is_key = type->kind == TYPE_MAP && i % width == 0;

		CHECK_FOR_INTERRUPTS();
		items[i] = NULL_VALUE;
		if ((texts.items[i] != NULL && !parse_value(texts.items[i], member, zone, &items[i])) ||
			(items[i].is_null && (is_key || !member->nullable)))
			return false;
	}
	count = type->kind == TYPE_MAP
				? drop_superseded(type->members.items[0].type->layout, items, texts.count)
				: texts.count;
	for (int i = 0; i < count; i++)
		nested_append(out, type->members.items[i % width].type->layout, &items[i]);
	*value = (Value){.bytes = bytes_of_buffer(out)};
	return true;
}

static bool
parse_value(const char *text, const DataType *type, TimeZone *zone, Value *value)
{
	static const DataType string = {
		.kind = TYPE_VARCHAR, .layout = LAYOUT_BYTES, .precision = UNLIMITED_LENGTH};
	bool is_vector_type = type->kind == TYPE_ARRAY && type->precision > 0;
	const Cast *cast;

	if (type_is_nested(type) && type->kind != TYPE_VARIANT && !is_vector_type)
		return parse_nested(string_trim(text), type, zone, value);
	cast = cast_find(&string, type, zone);
	return cast != NULL && cast_apply(cast, (Value){.bytes = bytes_of_string(text)}, value);
}

bool
default_value_parse(const Field *field, TimeZone *zone, Value *value)
{
	const char *text = field->default_value;
	const char *unquoted = text != NULL ? inside(text, '\'', '\'') : NULL;

	*value = NULL_VALUE;
	if (text != NULL && strlen(text) != field->default_size)
		return false;
	return text == NULL ||
		   parse_value(unquoted != NULL ? unquoted : text, &field->type, zone, value);
}
