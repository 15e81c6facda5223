#include "format/parquet/shape.h"

#include "base/file_limits.h"
#include "format/column_failure.h"
#include "format/parquet/shredded_variant.h"
#include "format/stored_names.h"

/* A longer path is left out of messages, since every field below would get its own copy. */
#define LONG_PATH 200

typedef struct Matcher
{
	InputFile *file;
	const ParquetFooter *footer;
	ColumnShape result;
} Matcher;

static Shape match(Matcher *matcher, ParquetField field, const DataType *type, Levels above);

static void fail_mismatch(const Matcher *matcher, const ParquetField *field, const DataType *type)
	pg_attribute_noreturn();

static void
fail_mismatch(const Matcher *matcher, const ParquetField *field, const DataType *type)
{
	fail_column_type(input_origin(matcher->file), field->name, type);
}

/* Named by its path, for messages. */
static ParquetField
child_at(const ParquetField *parent, int place)
{
	ParquetField child = parent->children[place];

	child.name = psprintf(
		"%s.%s", strnlen(parent->name, LONG_PATH) < LONG_PATH ? parent->name : "...", child.name);
	return child;
}

static int
find_child(const ParquetField *parent, const char *name)
{
	for (int i = 0; i < parent->child_count; i++)
		if (strcmp(parent->children[i].name, name) == 0)
			return i;
	return -1;
}

static int
count_fields(const ParquetField *parent)
{
	int count = parent->child_count;

	for (int i = 0; i < parent->child_count; i++)
		count += count_fields(&parent->children[i]);
	return count;
}

static bool
wraps_repeated(const ParquetField *field)
{
	return field->child_count == 1 && field->children[0].repetition == PARQUET_REPEATED;
}

/* Does the repeated field hold the element? In the older form of lists it is the element itself. */
static bool
wraps_element(const ParquetField *repeated, const DataType *element)
{
	if (repeated->child_count != 1 || wraps_repeated(repeated))
		return false;
	return element->kind != TYPE_ROW || (!string_ends_with(repeated->name, ".array") &&
										 !string_ends_with(repeated->name, "_tuple"));
}

static void
match_list(Matcher *matcher, const ParquetField *field, Shape *shape, Levels inside)
{
	const DataType *element = shape->type->members.items[0].type;
	bool is_bare = field->repetition == PARQUET_REPEATED;
	ParquetField repeated;

	if (!is_bare && !wraps_repeated(field))
		fail_mismatch(matcher, field, shape->type);
	repeated = is_bare ? *field : child_at(field, 0);
	repeated.repetition = PARQUET_REQUIRED;
	shape->members[0] = match(
		matcher, !is_bare && wraps_element(&repeated, element) ? child_at(&repeated, 0) : repeated,
		element, inside);
}

static void
match_map(Matcher *matcher, const ParquetField *field, Shape *shape, Levels inside)
{
	if (find_child(field, "__field_mapping") >= 0)
		fail_shared_shredding(input_origin(matcher->file), field->name);
	if (!wraps_repeated(field) || field->children[0].child_count < 1 ||
		field->children[0].child_count > 2)
		fail_mismatch(matcher, field, shape->type);

	ParquetField entry = child_at(field, 0);

	for (int i = 0; i < entry.child_count; i++)
		shape->members[i] =
			match(matcher, child_at(&entry, i), shape->type->members.items[i].type, inside);
}

static void
match_row(Matcher *matcher, const ParquetField *field, Shape *shape, Levels inside)
{
	StringArray names = {0};

	if (field->child_count == 0)
		fail_mismatch(matcher, field, shape->type);
	for (int i = 0; i < field->child_count; i++)
		array_push(names, field->children[i].name);
	for (int i = 0; i < shape->type->members.count; i++)
	{
		const TypeMember *member = &shape->type->members.items[i];
		int place = stored_member_find(names, shape->type, member, input_origin(matcher->file));

		if (place >= 0)
			shape->members[i] = match(matcher, child_at(field, place), member->type, inside);
	}
}

static Shape
match(Matcher *matcher, ParquetField field, const DataType *type, Levels above)
{
	bool is_optional = field.repetition == PARQUET_OPTIONAL;
	Levels present = {above.repetition, above.definition + is_optional};
	Levels entry = {present.repetition + 1, present.definition + 1};
	Shape shape = {.type = type,
				   .definition = present.definition,
				   .is_optional = is_optional,
				   .repetition =
					   type->kind == TYPE_ARRAY || type->kind == TYPE_MAP ? entry.repetition : 0,
				   .members = palloc0(type->members.count * sizeof(Shape)),
				   .first_leaf = matcher->result.leaves.count};

	CHECK_FOR_INTERRUPTS();
	check_stack_depth();
	if (type->kind == TYPE_VARIANT && find_child(&field, TYPED_VALUE_NAME) >= 0)
	{
		const Origin *origin = input_origin(matcher->file);

		limit_count(matcher->result.leaves.count + count_fields(&field), MAX_COLUMN_FIELDS,
					"a column", "fields", origin);
		shape = match(matcher, field, shredded_type(&field, origin), above);
		shape.is_shredded = true;
		return shape;
	}
	if (field.repetition == PARQUET_REPEATED && type->kind != TYPE_ARRAY)
		fail_mismatch(matcher, &field, type);
	if (type->kind == TYPE_ARRAY)
		match_list(matcher, &field, &shape, entry);
	else if (type->kind == TYPE_MAP)
		match_map(matcher, &field, &shape, entry);
	else if (type_is_nested(type))
		match_row(matcher, &field, &shape, present);
	else
		array_push(matcher->result.leaves,
				   leaf_open(matcher->file, matcher->footer,
							 memcpy(palloc(sizeof(field)), &field, sizeof(field)), type, present));
	shape.end_leaf = matcher->result.leaves.count;
	if (shape.end_leaf == shape.first_leaf)
		fail_mismatch(matcher, &field, type);
	return shape;
}

ColumnShape
shape_match(InputFile *file, const ParquetFooter *footer, const ParquetField *field,
			const DataType *type)
{
	Matcher matcher = {file, footer};
	Shape root = match(&matcher, *field, type, (Levels){0});

	matcher.result.root = root;
	return matcher.result;
}
